int i, j, grid[100][100];

void counters_in_memory(void) {
    for (i = 1; i < 100; i++) {
#pragma omp parallel for
        for (j = 1; j < 100; j++)
            grid[i][j] = grid[i][j - 1] + 1; // want: unsafe-parallel-loop "writes `grid[i][j]`"
    }
}

void behind_a_pointer(float **row, int n) {
#pragma omp parallel for
    for (int k = 1; k < n; k++)
        (*row)[k] += (*row)[k - 1]; // want: unsafe-parallel-loop "writes `(*row)[1]`"
}

void through_a_cast(double *pairs, int n) {
#pragma omp parallel for
    for (int k = 1; k < n; k++)
        ((int *)pairs)[k] += ((int *)pairs)[k - 1]; // want: unsafe-parallel-loop "writes `((int *)pairs)[k]`"
}
