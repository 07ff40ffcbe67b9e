double measure(int);

int halves(int n) {
    int low, high;
    if (n < 2)
        return n;
#pragma omp task shared(low)
    low = halves(n / 2);
#pragma omp task shared(high)
    high = halves(n - n / 2);
    n = low; // want: error data-race "taskwait"
#pragma omp taskwait
    return n + high;
}

void in_a_loop(double *a, int n) {
    double sum = 0;
    int i;
#pragma omp parallel
#pragma omp single
    {
        for (i = 0; i < n; i++)
#pragma omp task firstprivate(i)
            a[i] = measure(i);
#pragma omp taskwait
        for (int k = 0; k < n; k++)
#pragma omp task depend(inout : a[k])
            sum += a[k]; // want: error data-race "between tasks"
    }
#pragma omp parallel
#pragma omp single
    for (i = 0; i < n; i++) // want: error data-race
#pragma omp task
        measure(i);
}

void chains(double *a, int n) {
    double sum = 0;
#pragma omp parallel
#pragma omp single
    for (int k = 1; k < n; k++)
#pragma omp task depend(in : a[k - 1]) depend(out : a[k])
        sum += a[k] = a[k - 1];
#pragma omp parallel
#pragma omp single
    for (int k = 1; k < n; k++)
#pragma omp task depend(out : a[k : 1])
        a[k] = a[k - 1]; // want: error data-race
}

void dependences(void) {
    double x = 0, y = 0, z = 0;
#pragma omp task shared(x) depend(out : x)
    x = measure(0);
#pragma omp task shared(y) depend(in : x) depend(out : y)
    y = measure(1);
#pragma omp task shared(x, z) depend(in : y)
    z = x;
#pragma omp task shared(z) depend(in : y)
    z += 1; // want: error data-race "depend"
#pragma omp taskwait depend(in : y)
    measure(x + y);
#pragma omp taskwait
}

void descendants(double *a, double *b) {
#pragma omp task
    {
#pragma omp task
        a[0] = measure(0);
    }
#pragma omp taskwait
    a[0] += 1; // want: error data-race "taskgroup"
#pragma omp taskgroup
#pragma omp task
    {
#pragma omp task
        b[0] = measure(0);
    }
    b[0] += 1;
#pragma omp task if (0)
    b[1] = measure(0);
    b[1] += 1;
}

void on_a_device(double *a, double *b, int n) {
#pragma omp target teams distribute parallel for map(a[:n]) nowait
    for (int i = 0; i < n; i++)
        a[i] = i;
    a[0] += 1; // want: error data-race
#pragma omp target map(b[:n]) nowait depend(out : b[0])
    b[0] = 1;
#pragma omp task depend(in : b[0])
    measure(b[0]);
#pragma omp taskwait
}

void waited_for_through_another(double *a) {
#pragma omp task depend(out : a[0])
    a[1] = measure(0);
#pragma omp taskgroup
#pragma omp task depend(in : a[0])
    measure(1);
    a[1] += 1;
}
