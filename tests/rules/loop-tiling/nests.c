void turn(int w, int h, const int *restrict from, int *restrict to)
{
    for (int y = 0; y < h; y++) // want: warning loop-tiling "tiles of 32 by 32"
        for (int x = 0; x < w; x++)
            to[x * h + (h - 1 - y)] = from[y * w + x];
}

void pitched(int n, int pitch, const float *restrict a, float *restrict b)
{
    for (int i = 0; i < n; i++) // want: loop-tiling "the rows of `b`, `pitch` apart, do not overlap"
        for (int j = 0; j < n; j++)
            b[j * pitch + i] = a[i * pitch + j];
}

void small(const float a[restrict 64][64], float b[restrict 64][64])
{
    for (int i = 0; i < 64; i++)
        for (int j = 0; j < 64; j++)
            b[j][i] = a[i][j];
}

void an_order_suits_both(int n, const float *restrict a, float *restrict b)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            b[j * n + i] = a[j * n + i];
}
