#include <omp.h>
#include <stdlib.h>
#include <string.h>
void use(double);
double measure(int);
int hits, own;
#pragma omp threadprivate(own)

void shared_scalars(double *cell, int n) {
    int k;
    double old;
#pragma omp parallel
    {
        int each = n / omp_get_num_threads(), from = each * omp_get_thread_num();
        for (k = from; k < from + each; k++) { // want: error data-race "private(k)"
            old = cell[k]; // want: error data-race "private(old)"
            cell[k] = old / 2;
        }
    }
#pragma omp parallel private(k, old)
    for (k = omp_get_thread_num(); k < n; k += omp_get_num_threads()) {
        old = cell[k];
        cell[k] = old / 2;
        own++;
    }
}

void counts(void) {
#pragma omp parallel
    hits++; // want: error data-race "thread 0" "omp atomic"
#pragma omp parallel num_threads(1)
    hits++;
#pragma omp parallel if (0)
    hits++;
#pragma omp parallel reduction(+ : hits)
    hits++;
#pragma omp parallel
    if (omp_get_thread_num() == 0)
        hits++;
#pragma omp parallel
    if (omp_get_thread_num() > 0)
        hits++; // want: warning data-race "4 threads"
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() > 0)
        hits++;
}

void whole_loop(int *a, const int *at, int n) {
#pragma omp parallel
    for (int i = 0; i < n; i++)
        a[i] += 1; // want: error data-race "omp for"
#pragma omp parallel
    for (int i = 0; i < n; i++)
        a[at[i]]++; // want: error data-race
#pragma omp parallel
    for (int i = 0; i < n; i++)
        a[i] = i; // want: warning data-race "same value"
}

void slices(double *a, const int *start, const int *owner, int n, int pitch) {
#pragma omp parallel
    for (int i = start[omp_get_thread_num()]; i < start[omp_get_thread_num() + 1]; i++)
        a[i] += 1;
#pragma omp parallel
    for (int i = 0; i < n; i++)
        if (owner[i] == omp_get_thread_num())
            a[i] += 1;
#pragma omp parallel
    for (int i = 0; i < n; i++)
        a[omp_get_thread_num() * pitch + i] += 1;
#pragma omp parallel
    for (int i = 0; i <= n; i++)
        a[omp_get_thread_num() * n + i] += 1; // want: error data-race
#pragma omp parallel
    {
        double *mine = malloc(n * sizeof *mine), few[4];
        mine[0] = few[0] = measure(0);
        free(mine);
    }
}

void barriers(double *part, double *out, int steps) {
#pragma omp parallel
    {
        int id = omp_get_thread_num();
        part[id] = measure(id);
        out[id] = part[0]; // want: error data-race "omp barrier"
    }
#pragma omp parallel
    for (int step = 0; step < steps; step++) {
        int id = omp_get_thread_num();
        part[id] = measure(id);
#pragma omp barrier
        out[id] += part[id + 1]; // want: error data-race
    }
#pragma omp parallel
    for (int step = 0; step < steps; step++) {
        int id = omp_get_thread_num();
        part[id] = measure(id);
#pragma omp barrier
        out[id] += part[id + 1];
#pragma omp barrier
    }
}

void one_thread(double *out) {
    double scale;
#pragma omp parallel
    {
#pragma omp single
        scale = measure(0);
        out[omp_get_thread_num()] = scale;
    }
#pragma omp parallel
    {
#pragma omp masked
        scale = measure(0);
        out[omp_get_thread_num()] = scale; // want: error data-race "thread 0 writes"
    }
#pragma omp parallel
    {
#pragma omp master
        scale = measure(0);
#pragma omp master
        use(scale);
    }
#pragma omp parallel sections
    {
        scale = measure(0);
#pragma omp section
        out[0] = scale; // want: error data-race
#pragma omp section
        out[1] = 1;
        out[1] += 2;
    }
}

static void count(int *total) { ++*total; } // want: error data-race
static void count_own(int *total) { ++*total; }
void callees(char **lines) {
    int total = 0;
#pragma omp parallel
    {
        int mine = 0;
        count_own(&mine);
        count(&total);
        strtok(lines[omp_get_thread_num()], " "); // want: error data-race "strtok_r"
    }
}

void maximum(const double *x, int n, double *best) {
    int threads;
#pragma omp parallel
    {
        double mine = 0;
        threads = omp_get_num_threads(); // want: note data-race "same value"
#pragma omp for
        for (int i = 0; i < n; i++)
            mine = x[i] > mine ? x[i] : mine;
        if (mine > *best)
            *best = mine; // want: warning data-race
    }
}

void leagues(int *a) {
#pragma omp target teams num_teams(4) map(a[:8])
    {
        a[omp_get_team_num()] = 1;
#pragma omp parallel
#pragma omp critical
        a[7]++; // want: error data-race "between teams"
    }
}

void tree_sums(double *part) {
#pragma omp parallel
    for (int id = omp_get_thread_num(), span = 1; span < omp_get_num_threads(); span *= 2) {
        if (id % (2 * span) == 0 && id + span < omp_get_num_threads())
            part[id] += part[id + span]; // want: warning data-race "4 threads"
    }
#pragma omp parallel
    for (int id = omp_get_thread_num(), span = 1; span < omp_get_num_threads(); span *= 2) {
        if (id % (2 * span) == 0 && id + span < omp_get_num_threads())
            part[id] += part[id + span];
#pragma omp barrier
    }
}

void padded_rows(int *rows, int *all, int bins) {
#pragma omp parallel
    for (int b = 0; b < bins; b++) {
        rows[omp_get_thread_num() * 64 + b]++;
        all[b] += rows[omp_get_thread_num() * 64 + b] + omp_get_thread_num(); // want: error data-race "omp atomic"
    }
}
