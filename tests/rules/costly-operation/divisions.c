void many(double *restrict out, const double *restrict u, double c, int n) {
    for (int i = 0; i < n; i++)
        out[i] = u[i] / c + (u[i] + 1) / (2 * c) + (u[i] + 2) / 3 + (u[i] + 3) / 7; // want: costly-operation "* (1.0 / "
}

void one(double *restrict out, const double *restrict u, double c, int n) {
    for (int i = 0; i < n; i++)
        out[i] = u[i] / c;
}

void by_powers_of_two(double *restrict out, const double *restrict u, int n) {
    for (int i = 0; i < n; i++)
        out[i] = u[i] / 2 + (u[i] + 1) / 4 + (u[i] + 2) / 8.0 + (u[i] + 3) / 0.5;
}

void beside_a_block(float **rows, int channels, int height, unsigned long bytes) {
    for (int i = channels; i < height; i++)
        __builtin_memcpy(rows[i], rows[i % channels], bytes);
}
