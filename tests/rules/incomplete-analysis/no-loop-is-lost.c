int holds_no_loop(void) { return missing; }

void analysed(float *a, int n)
{
    for (int i = 0; i < n; i++)
        a[i] = 0;
}
