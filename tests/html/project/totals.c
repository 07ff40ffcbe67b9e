float totals(const float *a, float *b, int n) {
    float sum = 0, last;
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        last = a[i];
        b[i] = last * last;
        sum += last;
    }
    return sum;
}
