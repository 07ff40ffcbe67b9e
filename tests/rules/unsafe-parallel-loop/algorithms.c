#include <assert.h>
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
struct particle { double x, v, f; };
struct image { int w, h; float *pixels; };
double work(double);

double until_converged(double *u, const double *f, int n, int most, double tolerance) {
    double error = 10 * tolerance;
    for (int k = 1; k <= most && error > tolerance; k++) {
        error = 0;
#pragma omp parallel for
        for (int i = 0; i < n; i++)
            error += fabs(u[i] - f[i]); // want: error unsafe-parallel-loop
    }
    return error;
}

long checked(const int *a, int n) {
    long sum = 0;
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        assert(a[i] >= 0);
        sum += a[i]; // want: error unsafe-parallel-loop
    }
    return sum;
}

void pairs(struct particle *p, int n) {
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        for (int j = i + 1; j < n; j++) {
            double d = p[j].x - p[i].x;
            p[i].f += d; // want: error unsafe-parallel-loop "p[1].f"
            p[j].f -= d;
        }
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            p[i].f += p[j].x - p[i].x;
}

void images(struct image *im) {
#pragma omp parallel for
    for (int y = 1; y < im->h; y++)
        for (int x = 0; x < im->w; x++)
            im->pixels[y * im->w + x] += im->pixels[(y - 1) * im->w + x]; // want: error unsafe-parallel-loop
#pragma omp parallel for
    for (int y = 0; y < im->h; y++)
        for (int x = 1; x < im->w; x++)
            im->pixels[y * im->w + x] += im->pixels[y * im->w + x - 1];
}

void product(double *c, const double *a, const double *b, int n, int m, int l) {
#pragma omp parallel for
    for (int k = 0; k < l; k++)
        for (int i = 0; i < n; i++)
            for (int j = 0; j < m; j++)
                c[i * m + j] += a[i * l + k] * b[k * m + j]; // want: error unsafe-parallel-loop
}

void blocks(double *x, int n, int size) {
#pragma omp parallel for
    for (int b = 0; b < n; b += 64)
        for (int i = b + 1; i < b + 64 && i < n; i++)
            x[i] += x[i - 1];
#pragma omp parallel for
    for (int b = 0; b < n; b += 64)
        for (int i = b; i <= b + 64; i++)
            x[i] *= 2; // want: error unsafe-parallel-loop
    for (int s = 1; s < n; s *= 2) {
#pragma omp parallel for
        for (int i = 0; i < n - s; i += 2 * s)
            x[i] += x[i + s];
    }
    for (int colour = 0; colour < 2; colour++) {
#pragma omp parallel for
        for (int i = 1; i < n - 1; i++)
            for (int j = 1 + (i + colour) % 2; j < size - 1; j += 2)
                x[i * size + j] = x[(i - 1) * size + j] + x[(i + 1) * size + j];
    }
}

void shortest_paths(int (*d)[100]) {
    for (int k = 0; k < 100; k++) {
#pragma omp parallel for
        for (int i = 0; i < 100; i++)
            for (int j = 0; j < 100; j++)
                if (d[i][k] + d[k][j] < d[i][j])
                    d[i][j] = d[i][k] + d[k][j];
    }
}

void bits(unsigned char *map, const int *on, int n) {
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        map[i >> 3] |= (on[i] & 1) << (i & 7); // want: error unsafe-parallel-loop
}

void shared_record(double *y, const double *x, int n) {
    struct particle p;
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        p.x = x[i]; // want: error unsafe-parallel-loop "private(p)"
        y[i] = work(p.x);
    }
}

void written_by_the_library(double *y, const double *x, int n) {
    char name[32];
    unsigned seed = 1;
    int exponent;
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        snprintf(name, sizeof name, "%d.txt", i); // want: error unsafe-parallel-loop "private(name)"
        puts(name);
        y[i] = rand_r(&seed); // want: error unsafe-parallel-loop seed
        y[i] += frexp(x[i], &exponent); // want: error unsafe-parallel-loop exponent
    }
#pragma omp parallel for private(name, exponent) firstprivate(seed)
    for (int i = 0; i < n; i++) {
        snprintf(name, sizeof name, "%d.txt", i);
        y[i] = rand_r(&seed) + frexp(x[i], &exponent);
    }
}

void escape_time(int *steps, int n) {
    double z;
    int k;
#pragma omp parallel for private(z)
    for (int i = 0; i < n; i++) {
        z = i;
        k = 0; // want: error unsafe-parallel-loop "private(k)"
        while (z < 4 && k < 100) {
            z = z * z + 0.1;
            k++;
        }
        steps[i] = k;
    }
}

void through_an_inner_pointer(double *x, int n, int offset, int length) {
    static double cube[10][20][30];
#pragma omp parallel for
    for (int i = 0; i < 10; i++) {
        double *last = &cube[i][length - 1][0], *first = &cube[i][0][0];
        for (int k = 0; k < 5; k++)
            first[k] = last[k] = i;
    }
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        memset(x + i * 16, i, length);
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        x[i + offset] = x[i] + 1;
}
