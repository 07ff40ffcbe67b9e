#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define ARRAYS int n, float *restrict a, const float *restrict b
static int mirror(int i, int n) { return i < 0 ? -i : i >= n ? 2 * n - 2 - i : i; }

void clamped(ARRAYS) {
    for (int i = 0; i < n; i++) // want: warning loop-fission "MIN(i + 1, n - 1)" "gain"
        a[i] = b[MIN(i + 1, n - 1)] - b[i];
}

void periodic_downward(ARRAYS) {
    for (int i = n - 1; i >= 0; i--) // want: loop-fission "`(i + 1) % n`"
        a[i] = b[(i + 1) % n] - b[(i + n - 1) % n];
}

void mirrored_window(ARRAYS) {
    for (int i = 0; i < n; i++) { // want: loop-fission "`mirror(i + k, n)`"
        float s = 0;
        for (int k = -2; k <= 2; k++) s += b[mirror(i + k, n)];
        a[i] = s;
    }
}

void bound_of_something_else(ARRAYS, int m) {
    for (int i = 0; i < n; i++) a[i] = i < m ? b[i] * 2 : 0;
}

void compilers_split_this(ARRAYS) {
    for (int i = 0; i < n; i++)
        if (i < n - 1) a[i] = b[i + 1] - b[i];
}

void every_fourth(ARRAYS) {
    for (int i = 0; i < n; i++) a[i] = b[i % 4];
}

void heavy_beside_a_recurrence(ARRAYS, float *restrict c) {
    for (int i = 1; i < n; i++) { // want: loop-fission "line 38 could vectorize"
        c[i] = 1 / b[i] + 2 / (b[i] + 1) + 3 / (b[i] + 2) + 4 / (b[i] + 3);
        a[i] = a[i - 1] + c[i];
    }
}

void hidden_by_the_recurrence(ARRAYS, float *restrict c) {
    for (int i = 1; i < n; i++) {
        c[i] = b[i] * b[i];
        a[i] = a[i - 1] + c[i];
    }
}
