// Arrays of many dimensions, flattened by hand.

void own_block(double *t, const double *s, int p, int q, int r, int u) {
#pragma omp parallel for
    for (int a = 0; a < p; a++)
        for (int b = 0; b < q; b++)
            for (int c = 0; c < r; c++)
                for (int d = 0; d < u; d++)
                    t[((a * q + b) * r + c) * u + d] += s[((d * r + c) * q + b) * p + a];
}

void next_block(double *t, int p, int q, int r) {
#pragma omp parallel for
    for (int a = 0; a < p; a++)
        for (int b = 0; b < q; b++)
            for (int c = 0; c < r; c++)
                t[((a + 1) * q + b) * r + c] = t[(a * q + b) * r + c]; // want: error unsafe-parallel-loop
}

void one_block_for_all(double *t, const double *s, int p, int q, int r) {
#pragma omp parallel for
    for (int a = 0; a < p; a++)
        for (int b = 0; b < q; b++)
            for (int c = 0; c < r; c++)
                t[b * r + c] += s[(a * q + b) * r + c]; // want: error unsafe-parallel-loop
}

void blocks_as_long_as_the_caller_says(double *t, int p, int q, int r, int rows, int pitch) {
#pragma omp parallel for
    for (int a = 0; a < p; a++)
        for (int b = 0; b < q; b++)
            for (int c = 0; c < r; c++)
                t[(a * rows + b) * pitch + c] *= 2;
}
