float input_left_behind(const float *x, float *y, int n) {
#pragma acc parallel loop copyin(x[0:n]) copyout(y[0:n])
    for (int i = 0; i < n; i++)
        y[i] += x[i]; // want: warning unsafe-parallel-loop "`copyout(y)` does not copy `y` to the device" "`copy(y)`"
    return y[0];
}

float result_left_behind(float *y, int n) {
#pragma omp target teams distribute parallel for map(to : y[0:n])
    for (int i = 0; i < n; i++)
        y[i] *= 2; // want: warning unsafe-parallel-loop "`map(to : y)` does not copy `y` back" "`map(tofrom : y)`"
    return y[0];
}

float scratch(float *work, float *y, int n) {
#pragma acc data create(work[0:n]) copyout(y[0:n])
    {
#pragma acc parallel loop
        for (int i = 0; i < n; i++)
            work[i] = i;
#pragma acc parallel loop
        for (int i = 0; i < n; i++)
            y[i] = work[n - 1 - i];
    }
    work[0] = y[0];
    return work[0];
}

float moved_by_other_directives(float *y, int n) {
#pragma acc data create(y[0:n])
    {
#pragma acc update device(y[0:n])
#pragma acc parallel loop
        for (int i = 0; i < n; i++)
            y[i] *= 2;
#pragma acc update self(y[0:n])
    }
    return y[0];
}
