// Each nest is worth reordering, but moving its text would change what it does.
#define N 700
#define EACH(i) for (int i = 0; i < N; i++)
static double a[N][N], b[N][N], c[N][N], sum[N];
static float narrow[N];

void in_a_macro(void)
{
    EACH(j)
        EACH(i)
            a[i][j] = 0;
}

void partly_left_out(void)
{
    for (int j = 0; j < N; j++)
        for (int i = 0; i < N; i++) {
#ifdef SKEW
            a[i][j] = a[i + 1][j - 1];
#endif
            a[i][j] *= 2;
        }
}

double accumulator_read_after(void)
{
    double s = 0;
    for (int j = 0; j < N; j++) {
        s = 0;
        for (int i = 0; i < N; i++)
            s += a[i][j];
        sum[j] = s;
    }
    return s;
}

int counter_of_a_triangle_read_after(void)
{
    int i, j;
    for (j = 0; j < N; j++)
        for (i = 0; i < j; i++)
            a[i][j] = 0;
    return i;
}

void starts_from_the_inner_counter(int i)
{
    for (int j = i; j < N; j++)
        for (i = 0; i < N; i++)
            a[i][j] = 0;
}

void start_is_overwritten(int m[N][N])
{
    for (int j = m[0][0]; j < N; j++)
        for (int i = 0; i < N; i++)
            m[i][j] = 5;
}

void counter_hides_a_bound(int i)
{
    for (int j = 0; j < i; j++)
        for (int i = 0; i < N; i++)
            a[i][j] = 0;
}

void element_names_a_hidden_variable(int k)
{
    for (int j = 0; j < N; j++) {
        double s = 0;
        for (int i = 0; i < N; i++) {
            int k = i;
            s += a[k][j];
        }
        b[k][j] = s;
    }
}

void final_counter_is_used(void)
{
    int i;
    for (int j = 0; j < N; j++) {
        for (i = 0; i < N - 1; i++)
            a[i][j] = 0;
        a[i][j] = 1;
    }
}

void a_type_between_the_loops(void)
{
    for (int j = 0; j < N; j++) {
        typedef float single;
        for (int i = 0; i < N; i++)
            a[i][j] = (single)a[i][j];
    }
}

void while_loops(void)
{
    int j = 0;
    while (j < N) {
        int i = 0;
        while (i < N) {
            a[i][j] = 0;
            i++;
        }
        j++;
    }
}

void collapse_reaches_in(void)
{
#pragma omp parallel for collapse(2)
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            for (int k = 0; k < N; k++)
                c[i][j] += a[i][k] * b[k][j];
}

void pragma_on_the_inner_loop(void)
{
    for (int j = 0; j < N; j++)
#pragma omp simd
        for (int i = 1; i < N; i++)
            a[i][j] = a[i][j + 1];
}

void a_pragma_of_another_language(void)
{
#pragma oss taskloop
    for (int j = 0; j < N; j++)
        for (int i = 0; i < N; i++)
            sum[j] += a[i][j];
}

void accumulator_is_wider_than_its_element(void)
{
    for (int j = 0; j < N; j++) {
        double s = 0;
        for (int i = 0; i < N; i++)
            s += a[i][j];
        narrow[j] = s;
    }
}

void element_is_still_needed(void)
{
    for (int j = 0; j < N; j++) {
        double s = 0;
        for (int i = 0; i < N; i++)
            s += a[i][j];
        sum[j] += s;
    }
}

void element_is_summed(void)
{
    for (int j = 0; j < N; j++) {
        double s = 0;
        for (int i = 0; i < N; i++)
            s += a[i][j];
        a[5][j] = s;
    }
}

void two_accumulators_and_one_element(float *restrict out, const float *restrict a, int w, int h)
{
    for (int x = 0; x < w; x++) {
        float sum = 0, squares = 0;
        for (int y = 0; y < h; y++) {
            sum += a[y * w + x];
            squares += a[y * w + x] * a[y * w + x];
        }
        out[x] = squares - sum * sum / h;
    }
}

void size_of_the_accumulator(float *restrict out, const float *restrict a, int w, int h)
{
    for (int x = 0; x < w; x++) {
        float sum = 0;
        for (int y = 0; y < h; y++)
            sum += a[y * w + x];
        out[x] = sum / sizeof sum;
    }
}

enum { k = 300 };

void hiding_an_enumerator(void)
{
    for (int j = 0; j < k; j++)
        for (int k = 0; k < N; k++)
            a[k][j] += 1;
}

void parallel_in_another_build(void)
{
#ifdef WITH_THREADS
#pragma omp parallel for
#endif
    for (int j = 0; j < N; j++)
        for (int i = 0; i < N; i++)
            sum[j] += a[i][j];
}

#define PARALLEL(clauses)

void parallel_by_a_macro_of_another_build(void)
{
    PARALLEL(schedule(static))
    for (int j = 0; j < N; j++)
        for (int i = 0; i < N; i++)
            sum[j] += a[i][j];
}

void collapsed_by_another_language(void)
{
#pragma oss taskloop collapse(2)
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            for (int m = 0; m < N; m++)
                c[i][j] += a[i][m] * b[m][j];
}

#define BOTH_WAYS(nest) { enum { UP = 1 }; nest } { enum { UP = -1 }; nest }

void as_the_argument_of_a_macro(void)
{
    BOTH_WAYS(for (int j = 1; j < N; j++) for (int i = 1; i < N - 1; i++) a[i][j] += a[i - UP][j - 1];)
}
