// No other order of these nests gives the same results.
#define N 700
double a[N][N], b[N][N], sum[N];
int whole[N][N];
volatile int seen;
void note(double);

void skewed(void)
{
    for (int j = 1; j < N; j++)
        for (int i = 0; i < N - 1; i++)
            a[i][j] = a[i + 1][j - 1];
}

void skewed_by_counting_down(void)
{
    for (int j = 1; j < N; j++)
        for (int i = N - 1; i > 0; i--)
            a[i][j] = a[i - 1][j - 1];
}

void rows_may_overlap(int n, int pitch, double *p)
{
    for (int j = 0; j < n; j++)
        for (int i = 0; i < n; i++) // want: loop-interchange "legal if the rows of `p`, `pitch` apart, do not overlap"
            p[i * pitch + j] = i;
}

void rows_overlap_at_any_offset(int n, int pitch, int offset, double *p)
{
    for (int j = 0; j < n; j++)
        for (int i = 0; i < n; i++)
            p[i * pitch + j] = p[i * pitch + j + offset];
}

double floating_total(void)
{
    double total = 0;
    for (int j = 0; j < N; j++)
        for (int i = 0; i < N; i++)
            total += a[i][j];
    return total;
}

int truncated_total(void)
{
    int total = 0;
    for (int j = 0; j < N; j++)
        for (int i = 0; i < N; i++)
            total = (short)total + whole[i][j];
    return total;
}

short truncated_maximum(void)
{
    short most = 0;
    for (int j = 0; j < N; j++)
        for (int i = 0; i < N; i++)
            if (whole[i][j] > most)
                most = whole[i][j];
    return most;
}

unsigned hash(void)
{
    unsigned h = 0;
    for (int j = 0; j < N; j++)
        for (int i = 0; i < N; i++)
            h = h * 31 + whole[i][j];
    return h;
}

void calls(void)
{
    for (int j = 0; j < N; j++)
        for (int i = 0; i < N; i++)
            note(a[i][j]);
}

void volatile_store(void)
{
    for (int j = 0; j < N; j++)
        for (int i = 0; i < N; i++)
            seen = whole[i][j];
}

void early_exit(void)
{
    for (int j = 0; j < N; j++)
        for (int i = 0; i < N; i++) {
            if (a[i][j] < 0)
                break;
            a[i][j] = 0;
        }
}

void needs_the_last_column(void)
{
    for (int j = 1; j < N; j++) {
        sum[j] = sum[j - 1];
        for (int i = 0; i < N; i++)
            sum[j] += a[i][j];
    }
}

void test_of_an_overwritten_element(void)
{
    for (int j = 0; j < N; j++) {
        int wanted = whole[0][j];
        for (int i = 0; i < N; i++)
            if (wanted)
                whole[i][j] = 0;
    }
}

void accumulator_is_read_before_it_starts(double cube[N][N][N])
{
    for (int j = 0; j < N; j++) {
        double s = 1;
        for (int k = 0; k < N; k++) {
            b[k][j] = s;
            s = 0;
            for (int i = 0; i < N; i++)
                s += cube[i][k][j];
            a[k][j] = s;
        }
    }
}

void threads_would_share_a_sum(void)
{
#pragma omp parallel for
    for (int j = 0; j < N; j++)
        for (int i = 0; i < N; i++)
            sum[j] += a[i][j];
}
