#include <math.h>
#include <stddef.h>

#define N 700
#define C(i, j) c[(i) * N + (j)]
#define MAX(a, b) ((a) > (b) ? (a) : (b))
static double a[N][N], b[N][N], c[N * N], mean[N], spread[N];
static int where[N];

void product(void)
{
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) {
            double s = 0;
            for (int k = 0; k < N; k++)
                s += a[i][k] * b[k][j];
            C(i, j) = s;
        }
}

void declared_outside(double alpha)
{
    int i, j, k;
    double s;

    for (i = 0; i < N; i++) {
        for (j = 0; j < N; j++) {
            s = 0.0;
            for (k = 0; k < N; k++) {
                s = s + a[i][k] * b[k][j];
            }
            c[i * N + j] = alpha * s;
        }
    }
}

void starts_from_its_element(void)
{
    for (int j = 0; j < N; j++) {
        double s = mean[j];
        for (int i = 0; i < N; i++)
            s += a[i][j];
        mean[j] = s;
    }
}

void two_accumulators(void)
{
    for (int j = 0; j < N; j++) {
        double sum = 0, squares = 0;
        for (int i = 0; i < N; i++) {
            sum += a[i][j];
            squares += a[i][j] * a[i][j];
        }
        mean[j] = sum / N;
        spread[j] = sqrt(squares / N - mean[j] * mean[j]);
    }
}

void one_variable_twice(void)
{
    for (int j = 0; j < N; j++) {
        double s = 0;
        for (int i = 0; i < N; i++)
            s += a[i][j];
        mean[j] = s / N;
        s = 0;
        for (int i = 0; i < N; i++)
            s += (a[i][j] - mean[j]) * (a[i][j] - mean[j]);
        spread[j] = s;
    }
}

void shared_by_two_nests(void)
{
    double unused = 1, s;
    for (int j = 0; j < N; j++) {
        s = 0;
        for (int i = 0; i < N; i++)
            s += a[i][j];
        mean[j] = s;
    }
    for (int j = 0; j < N; j++) {
        s = a[0][j];
        for (int i = 1; i < N; i++)
            s = MAX(s, a[i][j]);
        spread[j] = s;
    }
}

void highest_and_its_row(void)
{
    for (int j = 0; j < N; j++) {
        double best = a[0][j];
        int row = 0;
        for (int i = 1; i < N; i++)
            if (a[i][j] > best) {
                best = a[i][j];
                row = i;
            }
        mean[j] = best;
        where[j] = row;
    }
}

void mirrored(void)
{
    for (int i = 0; i < N; i++)
        for (int j = i; j < N; j++) {
            double s = 0;
            for (int k = 0; k < N; k++)
                s += a[k][i] * a[k][j];
            b[i][j] = s;
            b[j][i] = s;
        }
}

void temporaries(int n, float *restrict g, const float *weights)
{
    for (int x = 0; x < n; x++) {
        float *column = g + x;
        const float weight = weights[x];
        for (int y = 0; y < n; y++)
            column[y * n] *= weight;
    }
}

void index_of_the_element(size_t n, float *restrict out, const float *p, const float *q)
{
    for (size_t i = 0; i < n; i++) {
        const float *row = p + i * n;
        for (size_t j = 0; j < n; j++) {
            float s = 0;
            size_t at = i * n + j;
            for (size_t k = 0; k < n; k++)
                s += row[k] * q[k * n + j];
            *(out + at) = s;
        }
    }
}

void elimination(void)
{
    for (int k = 0; k < N; k++)
        for (int j = k + 1; j < N; j++) {
            double factor = a[k][j];
            for (int i = k + 1; i < N; i++)
                a[i][j] -= a[i][k] * factor;
        }
}

void counter_declared_between(void)
{
    int j;
    for (j = 0; j < N; j++) {
        int i;
        mean[j] = 0;
        for (i = 0; i < N; i++)
            mean[j] += a[i][j];
    }
}

void running_sums(void)
{
    for (int j = 0; j < N; j++) {
        b[0][j] = a[0][j];
        for (int i = 1; i < N; i++)
            b[i][j] = b[i - 1][j] + a[i][j];
    }
}

int outer_counter_read_after(int n)
{
    int j;
    for (j = 0; j < n; j++) {
        mean[j] = 0;
        for (int i = 0; i < n; i++)
            mean[j] += a[i][j];
    }
    return j;
}

void two_summing_loops(int n, float *restrict out, const float cube[n][n][n])
{
    for (int x = 0; x < n; x++) {
        float s = 0;
        for (int z = 0; z < n; z++)
            for (int y = 0; y < n; y++)
                s += cube[z][y][x];
        out[x] = s;
    }
}

void counts(int n, int *restrict above, const float m[n][n])
{
    for (int j = 0; j < n; j++) {
        int count = 0;
        for (int i = 0; i < n; i++)
            if (m[i][j] > 0)
                count++;
        above[j] = count;
    }
}

void declared_outside_and_used_twice(void)
{
    double s;

    for (int j = 0; j < N; j++) {
        s = 0;
        for (int i = 0; i < N; i++)
            s += a[i][j];
        mean[j] = s;
        s = 0;
        for (int i = 0; i < N; i++)
            s += b[i][j];
        spread[j] = s;
    }
}

void declarations_in_the_body(void)
{
    double s; for (int j = 0; j < N; j++) {
        s = 0;
        for (int i = 0; i < N; i++) {
            double p = a[i][j], q = b[i][j];
            s += p * q;
        }
        mean[j] = s;
    }
}
