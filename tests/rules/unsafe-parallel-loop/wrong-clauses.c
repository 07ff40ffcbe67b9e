double private_sum(const double *x, int n) {
    double sum = 0;
#pragma omp parallel for private(sum)
    for (int i = 0; i < n; i++)
        sum += x[i]; // want: error unsafe-parallel-loop "`private(sum)` gives each thread an uninitialized" "reduction(+ : sum)"
    return sum;
}

void never_reset(double *y, double (*a)[32], int n) {
    double row = 0;
#pragma omp parallel for private(row)
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < 32; j++)
            row += a[i][j]; // want: error unsafe-parallel-loop uninitialized
        y[i] = row;
    }
}

void set_by_the_first_inner_iteration(double (*a)[32], int n) {
    double before;
#pragma omp parallel for private(before)
    for (int i = 0; i < n; i++)
        for (int j = 0; j < 32; j++) {
            if (j > 0)
                a[i][j] += before;
            before = a[i][j];
        }
}

double other_operator(const double *x, int n) {
    double p = 1, left = 0;
    int any = 0;
#pragma omp parallel for reduction(+ : p, left, any)
    for (int i = 0; i < n; i++) {
        p *= x[i]; // want: error unsafe-parallel-loop "another operator" "reduction(* : p)"
        left -= x[i];
        any |= x[i] > 0;
    }
    return p + left + any;
}

void prefix_sum(int *y, const int *x, int n) {
    int s = 0;
#pragma omp parallel for reduction(+ : s)
    for (int i = 0; i < n; i++) {
        s += x[i]; // want: error unsafe-parallel-loop "only its own part"
        y[i] = s;
    }
#pragma omp parallel for reduction(inscan, + : s)
    for (int i = 0; i < n; i++) {
        s += x[i];
#pragma omp scan inclusive(s)
        y[i] = s;
    }
}

void other_step(int *y, const int *x, int n) {
    int k = 0;
#pragma omp simd linear(k)
    for (int i = 0; i < n; i++) {
        y[i] = x[k]; // want: error unsafe-parallel-loop "another step" "linear(k : 3)"
        k += 3;
    }
}

void own_generator(unsigned *y, int n) {
    unsigned seed = 1;
#pragma omp parallel for firstprivate(seed)
    for (int i = 0; i < n; i++)
        y[i] = seed = seed * 1103515245 + 12345;
#pragma omp parallel private(seed)
    {
        seed = 7;
#pragma omp for
        for (int i = 0; i < n; i++)
            y[i] = seed = seed * 69069 + 1;
    }
}
