#include <omp.h>
#include <stdio.h>
double f(double);
struct slot { long hits, misses; } slots[64];
struct padded { long hits; char pad[56]; } padded[64];
struct { _Alignas(64) long hits; } aligned[64];
struct { long produced, consumed; char pad[112]; long far; } queue;
long own[4];
#pragma omp threadprivate(own)

void by_thread(double *sums, double (*wide)[8], double **rows, const double *x, int n, int m) {
#pragma omp parallel
    {
        int id = omp_get_thread_num(), count = omp_get_num_threads();
        double local[64] = {0}, *mine = &sums[id];
#pragma omp for
        for (int i = 0; i < n; i++) {
            slots[id].hits++; // want: warning false-sharing "16 bytes"
            slots[id].misses++;
            padded[id].hits++;
            aligned[id].hits++;
            wide[id][0] += x[i];
            rows[id][0] += x[i];
            local[id] += x[i];
            own[id]++;
        }
        for (int i = id; i < n; i += count)
            *mine += f(x[i]); // want: warning false-sharing "8 bytes" "in a local"
#pragma omp barrier
        for (int i = id; i < n; i += count)
            sums[i] = x[i]; // want: warning false-sharing "one block"
#pragma omp barrier
        for (int i = id * m; i < id * m + m; i++)
            sums[i] = x[i];
#pragma omp barrier
        for (int k = 0; k < 4; k++)
            sums[4 * id + k] = local[k];
    }
}

void seldom(double *sums, double (*a)[1000], const double *x, int n) {
#pragma omp parallel
    {
        int id = omp_get_thread_num();
#pragma omp for
        for (int r = 0; r < n; r++) {
            double row = 0;
            for (int c = 0; c < 1000; c++)
                row += a[r][c];
            sums[id] += row;
        }
#pragma omp for
        for (int i = 0; i < n; i++)
            if (x[i] > sums[id])
                sums[id] = x[i];
        for (int i = id; i < n; i++)
            if (x[i] == 0) {
                sums[id] = i;
                break;
            }
        for (int i = 0; i < n; i++)
            if (id == 0)
                sums[id] += x[i];
        for (int step = 0; step < n; step++) {
            sums[id] = step;
#pragma omp barrier
        }
    }
    for (int step = 0; step < n; step++) {
#pragma omp parallel
        sums[omp_get_thread_num()] += 1;
    }
#pragma omp parallel for num_threads(1)
    for (int i = 0; i < n; i++)
        sums[omp_get_thread_num()] += x[i];
}

void called_by_each_thread(long *hits, const int *x, int n) {
    int id = omp_get_thread_num();
    for (int i = 0; i < n; i++)
        if (x[i] > 0)
            hits[id]++; // want: warning false-sharing
}

void schedules(float *y, double (*a)[100], struct padded *big, const float *x, int n) {
#pragma omp parallel for schedule(static, 1)
    for (int i = 0; i < n; i++)
        y[i] = x[i] * 2; // want: warning false-sharing "schedule(static, 1)" "4 bytes"
#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i < n; i++)
        y[i] = x[i] * 2; // want: warning false-sharing "schedule(dynamic)"
#pragma omp parallel for schedule(static, 16)
    for (int i = 0; i < n; i++)
        y[i] = x[i] * 2;
#pragma omp target teams distribute parallel for schedule(static, 1)
    for (int i = 0; i < n; i++)
        y[i] = x[i] * 2;
#pragma omp parallel for schedule(guided)
    for (int i = 0; i < n; i++)
        y[i] = x[i] * 2;
#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i < n; i++)
        y[i] = f(x[i]);
#pragma omp parallel for schedule(static, 1)
    for (int i = 0; i < n; i++)
        big[i].hits = i;
#pragma omp parallel for schedule(static, 1)
    for (int c = 0; c < 100; c++)
        for (int r = 0; r < n; r++)
            a[r][c] *= 2; // want: warning false-sharing
#pragma omp parallel for
    for (int r = 0; r < n; r++)
        for (int c = 0; c < 100; c++)
            y[r] += a[r][c];
}

void one_iteration_each(double *sums, const double *x, int nthreads, int k, int m) {
#pragma omp parallel for
    for (int t = 0; t < nthreads; t++)
        for (int i = 0; i < m; i++)
            sums[t] += x[t * m + i];
#pragma omp parallel for num_threads(k)
    for (int t = 0; t < k; t++)
        for (int i = 0; i < m; i++)
            sums[t] += x[t * m + i]; // want: warning false-sharing
#pragma omp parallel for
    for (int t = 0; t < k; t++)
        for (int i = t * m / k; i < (t + 1) * m / k; i++)
            sums[t] += x[i]; // want: warning false-sharing
    int rows = omp_get_max_threads();
#pragma omp parallel for
    for (int t = 0; t < rows; t++)
        for (int i = 0; i < m; i++)
            sums[t] += x[t * m + i]; // want: warning false-sharing
#pragma omp parallel for
    for (int t = 0; t < 4; t++)
        for (int i = 0; i < m; i++)
            sums[t] += x[t * m + i]; // want: warning false-sharing
#pragma omp parallel for
    for (int t = 0; t < 4; t++) {
        double sum = 0;
        for (int i = 0; i < m; i++)
            sum += x[t * m + i];
        sums[t] = sum;
    }
}

void count_from_the_caller(double *sums, const double *x, int rows, int m) {
#pragma omp parallel for
    for (int t = 0; t < rows; t++)
        for (int i = 0; i < m; i++)
            sums[t] += x[t * m + i]; // want: warning false-sharing
}

void passes_the_count(double *sums, const double *x, int m) { count_from_the_caller(sums, x, omp_get_num_procs(), m); }

void sections(const int *x, int n) {
#pragma omp parallel sections
    {
#pragma omp section
        for (int i = 0; i < n; i++)
            queue.produced += x[i]; // want: warning false-sharing
#pragma omp section
        for (int i = 0; i < n; i++)
            queue.consumed += x[i]; // want: warning false-sharing
#pragma omp section
        for (int i = 0; i < n; i++)
            queue.far += x[i];
    }
}

void one_cause(double *sums, double *squares, const double *x, int m) {
#pragma omp parallel for
    for (int t = 0; t < 4; t++) {
        for (int i = 0; i < m; i++)
            sums[t] += x[t * m + i]; // want: warning false-sharing
        for (int i = 0; i < m; i++)
            squares[t] += x[t * m + i] * x[t * m + i];
    }
}

void stores_seldom(float *a, int n, double *progress) {
    #pragma omp parallel
    {
        int me = omp_get_thread_num();
        for (int i = 0; i < n; i++) {
            if (i % 100000 == 0)
                progress[me] = i;
            if (i == n - 1)
                progress[me] = n;
            a[me * n + i] = 1;
        }
    }
}

void with_a_new_record(double *best, int *where, const double *x, int n) {
#pragma omp parallel
    {
        int id = omp_get_thread_num();
        double most = 0;
#pragma omp for
        for (int i = 0; i < n; i++) {
            if (x[i] < best[id]) {
                best[id] = x[i];
                where[id] = i;
            }
            if (x[i] > most) {
                most = x[i];
                slots[id].hits = i;
            }
        }
    }
}

void along_the_line(double *row, const double *x, int n) {
#pragma omp parallel for schedule(static, 1)
    for (int k = 0; k < n; k++)
        if (x[k] > 0)
            for (int j = k + 1; j < n; j++)
                row[j] = x[j];
}

int fetch(int), parse(int), keep(int);

void among_many_calls(int n) {
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        slots[omp_get_thread_num()].hits += keep(parse(fetch(i)));
}
