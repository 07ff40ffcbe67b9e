// Stores that leave memory as every iteration would find it anyway.

void onto_itself(float (*a)[64], float *x, int n) {
    for (int k = 0; k < 64; k++) {
#pragma omp parallel for
        for (int i = k; i < 64; i++)
            for (int j = 0; j < 64; j++)
                if (i == k)
                    a[i][j] = a[k][j];
                else
                    a[i][j] -= a[k][j];
    }
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        x[i] = x[i / 2]; // want: error unsafe-parallel-loop "`i = 1`" "`i = 2`"
}

void table_filled_by_all(float *table, float **rows, int m, int n) {
#pragma omp parallel for
    for (int i = 0; i < m; i++) {
        for (int j = 0; j < n; j++)
            table[j] = j * 0.5f;
        for (int j = 0; j < n; j++)
            rows[i][j] *= table[j];
    }
#pragma omp parallel for
    for (int i = 0; i < m; i++) {
        for (int j = 0; j < n; j++)
            rows[i][j] *= table[j]; // want: error unsafe-parallel-loop
        for (int j = 0; j < n; j++)
            table[j] = j * 0.5f;
    }
#pragma omp parallel for
    for (int i = 0; i < m; i++) {
        for (int j = 0; j < n; j++)
            table[j] = j * 0.5f + i;
        for (int j = 0; j < n; j++)
            rows[i][j] *= table[j]; // want: error unsafe-parallel-loop
    }
}

void part_of_the_table(float *table, float *sums, int m, int n) {
#pragma omp parallel for
    for (int i = 0; i < m; i++) {
        for (int j = 0; j < n; j++)
            table[j] = j * 0.5f;
        for (int j = 2; j < n; j++)
            sums[i] += table[j - 1];
    }
#pragma omp parallel for
    for (int i = 0; i < m; i++) {
        for (int j = 0; j < i; j++)
            table[j] = j * 0.5f;
        for (int j = 0; j < n; j++)
            sums[i] += table[j]; // want: error unsafe-parallel-loop
    }
}
