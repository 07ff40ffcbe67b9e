void packed(float *restrict column, float **rows, int at, int n) {
    for (int i = 0; i < n; i++)
        column[i] = rows[i][at];
}

void used_in_place(float *restrict sum, float **rows, int at, int n) {
    for (int i = 0; i < n; i++)
        sum[i] += rows[i][at]; // want: irregular-access
}
