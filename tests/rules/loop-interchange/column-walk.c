void by_columns(float *g, int n)
{
    for (int x = 0; x < n; x++)
        for (int y = 0; y < n; y++) // want: warning loop-interchange "moves by `n` elements" "make the `x` loop the inner one"
            g[y * n + x] = 0;
}

void by_rows(float *g, int n)
{
    for (int y = 0; y < n; y++)
        for (int x = 0; x < n; x++)
            g[y * n + x] = 0;
}
