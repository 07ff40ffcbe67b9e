long count(const int *votes, int n)
{
    long total = 0;
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        total += votes[i];
    return total;
}
