void same_static(double *a, double *b, int n) {
#pragma omp parallel
    {
#pragma omp for schedule(static) nowait
        for (int i = 0; i < n; i++)
            a[i] = i;
#pragma omp for schedule(static)
        for (int i = 0; i < n; i++)
            b[i] = a[i];
    }
}

void other_iteration(double *a, double *b, int n) {
#pragma omp parallel
    {
#pragma omp for schedule(static) nowait
        for (int i = 0; i < n; i++)
            a[i] = i;
#pragma omp for schedule(static)
        for (int i = 0; i < n; i++)
            b[i] = a[i + 1]; // want: error data-race "nowait"
    }
}

void other_length(double **a, double *b, int n) {
#pragma omp parallel
    {
#pragma omp for schedule(static) nowait
        for (int i = 0; i < n; i++)
            a[i][0] = i;
#pragma omp for schedule(static)
        for (int i = 0; i < n / 2; i++)
            b[i] = a[i][0]; // want: error data-race
    }
}

void by_default(double *a, double *b, int n) {
#pragma omp parallel
    {
#pragma omp for nowait
        for (int i = 0; i < n; i++)
            a[i] = i;
#pragma omp for
        for (int i = 0; i < n; i++)
            b[i] = a[i]; // want: note data-race "static schedule"
    }
}

void repeated(double *a, double *b, int n, int steps) {
#pragma omp parallel
    for (int step = 0; step < steps; step++) {
#pragma omp for schedule(dynamic) nowait
        for (int i = 0; i < n; i++)
            a[i] += step; // want: error data-race
#pragma omp for schedule(static, 4) nowait
        for (int i = 0; i < n; i++)
            b[i] += step;
    }
}

void orphaned(double *a, double *b, int n) {
#pragma omp for schedule(guided) nowait
    for (int i = 0; i < n; i++)
        a[i] = i;
#pragma omp for
    for (int i = 0; i < n; i++)
        b[i] = a[i]; // want: warning data-race "one pointer"
}

double reduced(const double *x, double *out, int n) {
    double sum = 0;
    int j = 0;
#pragma omp parallel
    {
#pragma omp for linear(j)
        for (int i = 0; i < n; i++)
            out[j++] = 0;
#pragma omp for reduction(+ : sum) nowait
        for (int i = 0; i < n; i++)
            sum += x[i];
#pragma omp single
        out[0] = sum; // want: error data-race "nowait"
    }
    return sum;
}

void within_one_loop(double *a, int n) {
    double t;
#pragma omp parallel
#pragma omp for
    for (int i = 0; i < n; i++) {
        t = a[i]; // want: unsafe-parallel-loop
        a[i] = t * t;
    }
}
