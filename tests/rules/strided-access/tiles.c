// A tile stays in the cache, wherever its corner comes from.
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define MIN(a, b) ((a) < (b) ? (a) : (b))

void corner_from_the_caller(double *a, int top, int left, int pitch) {
    for (int j = left; j < left + 32; j++)
        for (int i = top; i < j; i++)
            a[j * pitch + i] = a[i * pitch + j];
}

void cut_by_the_diagonal(double *a, int n) {
    for (int left = 0; left < n; left += 64)
        for (int i = 0; i < MIN(left + 64, n); i++)
            for (int j = MAX(i, left); j < MIN(left + 64, n); j++)
                a[i * n + j] = a[j * n + i];
}

double one_column(const double *a, int top, int column, int n) {
    double most = 0;
    for (int i = top; i < n; i++)
        most += a[i * n + column]; // want: strided-access "estimated gain"
    return most;
}

void packs_a_column(double *restrict to, const double *a, int column, int n) {
    for (int i = 0; i < n; i++)
        to[i] = a[i * n + column];
}

void a_later_pass_needs_the_rest(double *restrict most, const double *a, int n) {
    for (int j = 0; j < n; j++)
        for (int i = 0; i < n; i++)
            most[i] = most[i + 1] + a[i * n + j]; // want: strided-access "uses the rest of those lines"
}
