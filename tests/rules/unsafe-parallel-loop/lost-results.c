long total;

double lost_sum(const double *x, int n) {
    double s = 0;
#pragma omp parallel for firstprivate(s)
    for (int i = 0; i < n; i++)
        s += x[i]; // want: error unsafe-parallel-loop "nothing combines them" "reduction(+ : s)"
    return s;
}

int lost_count(const double *x, int n) {
    int hits = 0;
#pragma omp parallel firstprivate(hits)
#pragma omp for
    for (int i = 0; i < n; i++)
        if (x[i] > 0)
            hits++; // want: warning unsafe-parallel-loop "`firstprivate(hits)`" "whenever"
    return hits;
}

int only_the_last_part(int n) {
    int count = 0;
#pragma omp parallel for firstprivate(count) lastprivate(count)
    for (int i = 0; i < n; i++)
        count++; // want: error unsafe-parallel-loop "in a `reduction` instead"
    return count;
}

long lost_in_memory(const int *x, int n) {
    int bins[4] = {0};
#pragma omp parallel for firstprivate(total, bins)
    for (int i = 0; i < n; i++) {
        total += x[i]; // want: error unsafe-parallel-loop "own `total`"
        bins[i % 4]++; // want: error unsafe-parallel-loop "own `bins`"
    }
    return total + bins[0];
}

double parts_that_are_used(const double *x, int n) {
    double part = 0, sum = 0, unused = 0;
#pragma omp parallel firstprivate(part, unused)
    {
#pragma omp for
        for (int i = 0; i < n; i++)
            part += x[i], unused += x[i];
#pragma omp atomic
        sum += part;
    }
    unused = 1;
    return sum + part + unused;
}

void never_set(double *y, double *z, double scale, int n) {
#pragma omp parallel for private(scale, z)
    for (int i = 0; i < n; i++) {
        y[i] *= scale; // want: error unsafe-parallel-loop "uninitialized `scale`" "firstprivate"
        if (y[i] > 0)
            z[i] = 1; // want: warning unsafe-parallel-loop "uninitialized `z`"
    }
}

double part_never_cleared(const double *x, int n) {
    double part = 0, sum = 0;
#pragma omp parallel private(part)
    {
#pragma omp for
        for (int i = 0; i < n; i++)
            part += x[i]; // want: error unsafe-parallel-loop "uninitialized `part`"
#pragma omp atomic
        sum += part;
    }
    return sum;
}

void fill(double *);
void set_in_other_ways(double *y, int n) {
    double a, b, c, d[2];
#pragma omp parallel private(a, b, c, d)
    {
        a = 2;
        fill(&b), fill(d);
#pragma omp for
        for (int i = 0; i < n; i++) {
            (void)c;
            y[i] = a + b + d[0] + sizeof c;
        }
    }
}

int operators(const int *x, int n) {
    int most = 0, all = 1, failed = 0;
#pragma omp parallel for reduction(max : most) reduction(|| : all) reduction(| : failed) reduction(* : total)
    for (int i = 0; i < n; i++) {
        most += x[i]; // want: error unsafe-parallel-loop "another operator" "reduction(+ : most)"
        all &= x[i]; // want: error unsafe-parallel-loop "another operator"
        failed += x[i] < 0;
        total += x[i]; // want: error unsafe-parallel-loop "another operator"
    }
    return most + all + failed;
}

void sections(int *h, int *g, int n, int m) {
#pragma omp parallel for reduction(+ : h[0:7])
    for (int i = 0; i < n; i++)
        for (int j = 0; j < 8; j++)
            h[j] += i; // want: error unsafe-parallel-loop "`reduction(+ : h[0:7])`" "updates `h[7]`"
#pragma omp parallel for reduction(+ : h[:8], g[2:4])
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < m; j++)
            h[j] += i;
        for (int j = 0; j < 8; j++)
            if (j >= 2 && j < 6)
                g[j] += i;
    }
}

double assigned_afresh(const double *x, int n) {
    double s = 0;
    int any = 0;
#pragma omp parallel for reduction(+ : s) reduction(max : any)
    for (int i = 0; i < n; i++) {
        s = x[i] * x[i]; // want: error unsafe-parallel-loop "only the last value"
        if (x[i] < 0)
            any = 1;
    }
    return s + any;
}

void table_left_behind(double *y, int n) {
    double weights[4] = {1, 2, 3, 4};
#pragma omp parallel for private(weights)
    for (int i = 0; i < n; i++)
        y[i] = weights[i % 4]; // want: error unsafe-parallel-loop "uninitialized `weights`"
}

double operator_of_the_region(const double *x, int n) {
    double s = 0, busiest = 0;
#pragma omp parallel reduction(max : s, busiest)
    {
        busiest = 0;
#pragma omp for
        for (int i = 0; i < n; i++) {
            s += x[i]; // want: error unsafe-parallel-loop "another operator"
            busiest += x[i];
        }
    }
    return s + busiest;
}

void temporary_in_a_reduction(double *x, int n) {
    double square;
#pragma omp parallel for reduction(+ : square)
    for (int i = 0; i < n; i++) {
        square = x[i] * x[i];
        x[i] = square;
    }
}
