#include <assert.h>
#include <math.h>
#include <omp.h>
double rate(double), shape(double);
void note(int), pause(void), resume(void);

void temporary(double *y, const double *x, int n) {
    double t;
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        t = x[i] * 2; // want: error unsafe-parallel-loop "private(t)" "`i = 0`" "`i = 1`"
        y[i] = t * t;
    }
#pragma omp parallel for private(t)
    for (int i = 0; i < n; i++) {
        t = x[i] * 2;
        y[i] = t * t;
    }
}

void between_calls(double *y, const double *x, int n) {
    double t;
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        t = rate(x[i]); // want: error unsafe-parallel-loop "private(t)"
        y[i] = shape(t);
    }
}

void in_both_arms(double *y, const double *x, int n) {
    double sign;
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        if (x[i] < 0)
            sign = -1; // want: error unsafe-parallel-loop "private(sign)"
        else
            sign = 1;
        y[i] = sign;
    }
}

int last_value(const int *a, int n) {
    int last = 0;
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        last = a[i]; // want: error unsafe-parallel-loop "lastprivate(last)"
#pragma omp parallel for lastprivate(last) if (last)
    for (int i = 0; i < n; i++)
        last = a[i];
    return last;
}

void inner_counters(double (*a)[100], int n) {
    int i, j;
#pragma omp parallel for
    for (i = 0; i < n; i++)
        for (j = 0; j < 100; j++) // want: error unsafe-parallel-loop "private(j)"
            a[i][j] = 0;
#pragma omp parallel for
    for (j = 0; j < 100; j++)
        a[0][j] = 1;
#pragma omp parallel for collapse(2)
    for (i = 0; i < n; i++)
        for (j = 0; j < 100; j++)
            a[i][j] = 2;
#pragma omp parallel for
    for (i = 0; i < n; i++) {
#pragma omp parallel for
        for (j = 0; j < 100; j++)
            a[i][j] = 3;
    }
}

void sparse_rows(double *y, const double *v, const int *start, int n) {
    int k;
#pragma omp parallel for
    for (int r = 0; r < n; r++)
        for (k = start[r]; k < start[r + 1]; k++) // want: error unsafe-parallel-loop "private(k)"
            y[r] += v[k];
}

void reduced_by_the_inner_loop_only(double *y, double (*a)[64], int n) {
    double s;
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        s = 0; // want: error unsafe-parallel-loop "private(s)"
#pragma omp simd reduction(+ : s)
        for (int j = 0; j < 64; j++)
            s += a[i][j];
        y[i] = s;
    }
}

double totals(const double *x, int n) {
    double most = 0, least = 0, product = 1;
    int calls = 0, all = 1;
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        most = fmax(most, x[i]); // want: error unsafe-parallel-loop "reduction(max : most)"
        least = x[i] < least ? x[i] : least; // want: error unsafe-parallel-loop "reduction(min : least)"
        product *= x[i]; // want: error unsafe-parallel-loop "reduction(* : product)"
        calls++; // want: error unsafe-parallel-loop "reduction(+ : calls)"
        all = all && x[i] > 0; // want: error unsafe-parallel-loop "reduction(&& : all)"
    }
    return most + least + product + calls + all;
}

int under_tests_of_data(double *y, const double *x, int n) {
    int hits = 0, found = 0, where = -1, kept = 0;
    double best = 0, root;
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        if (x[i] > 0)
            hits++; // want: warning unsafe-parallel-loop "reduction(+ : hits)"
        if (x[i] > best)
            best = x[i]; // want: warning unsafe-parallel-loop "reduction(max : best)"
        if (x[i] == 42) {
            found = 1;
            where = i; // want: warning unsafe-parallel-loop "both write `where`" "`critical`"
        }
        if (x[i] > 1) {
            root = sqrt(x[i]); // want: warning unsafe-parallel-loop "private(root)"
            y[kept++] = root; // want: warning unsafe-parallel-loop kept
        }
    }
    return hits + found + where + best;
}

void cursor(int *out, const int *in, int n) {
    int k = 0;
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        out[k] = in[i];
        k += 2; // want: error unsafe-parallel-loop "linear(k : 2)"
    }
#pragma omp parallel for linear(k : 2)
    for (int i = 0; i < n; i++) {
        out[k] = in[i];
        k += 2;
    }
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        *out++ = in[i]; // want: error unsafe-parallel-loop "linear(out : 1)"
}

void running(double *y, const double *x, int n) {
    double level = 0;
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        level = 0.9 * level + x[i]; // want: error unsafe-parallel-loop "from the loop's counter"
        y[i] = level;
    }
}

void one_iteration_writes(double *y, const double *x, int n) {
    double first = 0, edge = 0, scale;
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        if (i == 0)
            first = x[i];
        if (i == n - 1)
            edge = x[i];
        scale = 2.0 * n;
        y[i] = x[i] * scale;
    }
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        if (i == 0)
            first = x[i];
        y[i] = x[i] - first; // want: error unsafe-parallel-loop "writes `first`"
    }
    y[0] = edge;
}

void regions(double *y, const double *x, int n) {
    double outer, mine;
    int id;
#pragma omp parallel private(mine)
    {
        double inner;
#pragma omp for
        for (int i = 0; i < n; i++) {
            inner = x[i];
            mine = inner * 2;
            outer = mine + 1; // want: error unsafe-parallel-loop "private(outer)"
            id = omp_get_thread_num(); // want: error unsafe-parallel-loop "private(id)"
            y[i] = outer + id;
        }
    }
#pragma omp parallel for default(firstprivate) shared(outer)
    for (int i = 0; i < n; i++) {
        mine = x[i];
        outer = mine; // want: error unsafe-parallel-loop "take `outer` out of `shared`"
        y[i] = outer;
    }
}

double orphaned(double *y, const double *x, int n) {
    double t, mine = 0;
    static double everyone;
#pragma omp for
    for (int i = 0; i < n; i++) {
        t = x[i];
        mine += t;
        everyone += t; // want: error unsafe-parallel-loop everyone
    }
    return mine;
}
