void left_out(float *a, int n)
{
    for (int i = 0; i < n; i++)
        a[i] = missing; // want: warning incomplete-analysis "`left_out` and 1 other function" "`missing`"
}

void also_left_out(float *a, int n)
{
    for (int i = 0; i < n; i++)
        a[i] = ;
}

void still_analysed(float *a, int n)
{
    for (int i = 1; i < n; i++)
        a[i] += a[i - 1]; // want: loop-carried-dependence
}
