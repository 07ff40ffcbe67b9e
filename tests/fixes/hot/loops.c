#include <stddef.h>

typedef struct { size_t columns; double *v; } Matrix;
#define AT(m, i, j) ((m)->v[(i) * (m)->columns + (j)])

void product_by_macro(Matrix *c, const Matrix *a, const Matrix *b, size_t rows) {
    for (size_t i = 0; i < rows; i++)
        for (size_t k = 0; k < a->columns; k++)
            for (size_t j = 0; j < b->columns; j++)
                AT(c, i, j) += AT(a, i, k) * AT(b, k, j);
}

#define ONE_MORE(p, at) p[at] + 1

void product_by_a_macro_that_is_no_element(int n, double *c, const double *a, const double *b) {
    for (int i = 0; i < n; i++)
        for (int k = 0; k < n; k++)
            for (int j = 0; j < n; j++)
                c[i * n + j] += a[i * n + k] * ONE_MORE(b, k * n + j);
}

void product_of_rows(int n, double **c, double **a, double **b) {
    for (int i = 0; i < n; i++)
        for (int k = 0; k < n; k++)
            for (int j = 0; j < n; j++)
                c[i][j] += a[i][k] * b[k][j];
}

void transpose_by_row(int h, int w, const double *in, double *out) {
    for (int y = 0; y < h; y++) {
        const double *row = in + y * w; // the source's
        for (int x = 0; x < w; x++)
            out[x * h + y] = row[x];
    }
}

void transpose_with_a_hidden_name(int h, int w, const double *in, double *out) {
    for (int y = 0; y < h; y++) {
        const double *row = in + y * w;
        for (int x = 0; x < w; x++) {
            const double in = row[x];
            out[x * h + y] = in;
        }
    }
}

void convolve(int h, int w, const double *restrict in, double *restrict out) {
    for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++) {
            double sum = 0;
            for (int v = -1; v <= 2; v++)
                for (int u = -1; u <= 1; u++)
                    if (y + v >= 0 && y + v < h && x + u >= 0 && x + u < w)
                        sum += in[(y + v) * w + x + u];
            out[y * w + x] = sum;
        }
}

void convolve_leftward(int h, int w, const double *restrict in, double *restrict out) {
    int x, y;
    for (y = 0; y <= h - 1; y++)
        for (x = 0; x < w; x++) {
            double sum = 0;
            for (int v = -2; v <= 0; v++)
                for (int u = -2; u <= 0; u++)
                    sum += in[(y + v < 0 ? 0 : y + v) * w + (x + u < 0 ? 0 : x + u)];
            out[y * w + x] = sum;
        }
}

void convolve_rightward(int h, int w, const double *restrict in, double *restrict out) {
    int x, y;
    for (y = 0; y < h; y++)
        for (x = 0; x < w; x++) {
            double sum = 0;
            for (int v = 0; v < 3; v++)
                for (int u = 0; u < 3; u++)
                    sum += in[(y + v >= h ? h - 1 : y + v) * w + (x + u >= w ? w - 1 : x + u)];
            out[y * w + x] = sum;
        }
}

void by_row_and_column(int h, int w, const double *restrict in, double *restrict out) {
    for (int p = 0; p < w * h; p++)
        out[p] = in[p % w] * in[p / w];
}

void all_pairs(int h, int w, const double *in, double *out) {
    for (int i = 0; i < h * w; i++) {
        double sum = 0;
        for (int j = 0; j < h * w; j++) {
            if (j == i)
                continue;
            sum += in[j] * (in[j] - in[i]);
        }
        out[i] = sum;
    }
}

void all_pairs_under_a_test(int h, int w, const double *in, double *out) {
    int i, j, n = h + w;
    double gap;
    for (i = 1; i < n; i++) {
        double sum = 0;
        for (j = 1; j < n; j++)
            if (i != j) {
                gap = in[j] - in[i];
                sum += gap * gap;
            }
        out[i] = sum;
    }
}

void pairs_of_two_ranges(int h, int w, const double *in, double *out) {
    for (int i = 0; i < h; i++) {
        double sum = 0;
        for (int j = 0; j < w; j++) {
            if (j == i)
                continue;
            sum += in[j];
        }
        out[i] = sum;
    }
}

void walking_pointer(int h, int w, const double *in, double *out) {
    const double *weight = in;
    for (int j = 0; j < h; j++) {
        double sum = -*weight++;
        for (int k = 0; k < w; k++)
            sum += *weight++ * in[k];
        *out++ = sum;
    }
}

void walking_index(int h, int w, const double *in, double *out) {
    int at = 2 * h * w;
    double sum = 0;
    for (int k = 0; k < h * w; k++) {
        sum += in[at] * in[at - 1];
        at -= 2;
    }
    out[0] = sum + at;
}

void beside_a_loop_that_writes_rows(int h, int w, const double *in, double *out) {
    for (int y = 0; y < h; y++) {
        double sum = 0;
        for (int x = 0; x < w; x++)
            sum += in[y * w + x] * in[x];
        for (int x = 0; x < w; x++)
            out[y * w + x] -= sum * in[x];
    }
}

typedef struct { float x, y, z; } Vector;

Vector members_as_sums(int n, const Vector *p) {
    Vector sum = {0, 0, 0};
    for (int j = 0; j < n; j++) {
        Vector r = p[j];
        float weight = 1 / (r.x * r.x + r.y * r.y + r.z * r.z + 1);
        sum.x += weight * r.x;
        sum.y += weight * r.y;
        sum.z += weight * r.z;
    }
    return sum;
}

typedef struct { int width, height; unsigned char *pixels; } Image;

void field_under_a_test(const Image *in, Image *out, int rows) {
    for (int y = 0; y < rows; y++)
        for (int x = 0; x < in->width; x++)
            out->pixels[y * in->width + x] = in->pixels[(y < 1 ? 0 : in->height - y) * in->width + x] / 2 + 1;
}
