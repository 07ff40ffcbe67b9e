#include <math.h>

typedef struct {
    float stops, warmth;
} Settings;

void by_value(float *out, const float *in, int w, int h, Settings s) {
    for (int y = 0; y < h; y++) {
        for (int x = 0; x < w; x++) {
            float level = in[y * w + x] * powf(2.0f, s.stops); // want: warning loop-invariant "before the `y` loop" "assumed flags"
            out[y * w + x] = level / (level + expf(-s.warmth));
        }
    }
}

void by_pointer(float *out, int n, const Settings *s) {
    for (int i = 0; i < n; i++)
        out[i] *= expf(s->stops); // want: warning loop-invariant "`out[i]` could change it"
}

void by_restricted_pointer(float *restrict out, int n, const Settings *s) {
    for (int i = 0; i < n; i++)
        out[i] *= expf(s->stops); // want: warning loop-invariant "errno"
}

void for_each_row(float *out, int w, int h, float fall) {
    for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++)
            out[y * w + x] *= expf(-fall * y); // want: warning loop-invariant
}

void through_temporaries(double *out, int n, double sigma, double t) {
    // One step.
    #pragma omp parallel for
    for (int i = 0; i < n; i++) {
        double ratio = t / sigma; // no unit
        double decay = exp(-ratio); // want: warning loop-invariant
        out[i] = out[i] * decay + log(ratio);
    }
}

void declared_on_top(double *out, int n, double sigma, int step) {
    int i;
    double ratio;
    for (i = 0; i < n; i++) {
        ratio = 1 / sigma;
        out[i] *= pow(ratio, step); // want: warning loop-invariant
    }
}

static float decibels(float level) { return powf(10, level / 20); }

void through_a_helper(float *out, int n, float level) {
    for (int i = 0; i < n; i++)
        out[i] *= decibels(level); // want: warning loop-invariant "`decibels(level)`"
}

void around_channels(float *rgb, int n, float stops) {
    for (int i = 0; i < n; i++)
        for (int c = 0; c < 3; c++)
            rgb[3 * i + c] *= exp2f(stops); // want: warning loop-invariant
}

void rotated(float *restrict x, const float *restrict y, int n, float angle) {
    for (int i = 0; i < n; i++)
        x[i] = x[i] * cosf(angle) + y[i] * sinf(angle); // want: note loop-invariant "clang computes"
}

// Both compilers hoist or fold these.
void hoisted(float *out, int n, float a, float b) {
    const float two = 2;
    for (int i = 0; i < n; i++)
        out[i] *= a / b + cbrtf(a) + logf(two) + powf(a, 2);
}

void changing(float *out, int n, float a, Settings *s) {
    for (int i = 0; i < n; i++) {
        out[i] *= expf(a);
        a += 1;
    }
    for (int i = 0; i < n; i++) {
        s->stops = 3;
        out[i] *= expf(s->stops);
    }
    for (int i = 0; i < n; i++)
        out[i] *= expf(out[0]);
    float late = 0;
    for (int i = 0; i < n; i++) {
        out[i] *= expf(late);
        late = a;
    }
}

static float toned(float level, const Settings *s) { return level * powf(2, s->stops) / (level + expf(-s->warmth)); }

void inside_a_helper(float *out, int n, Settings s) {
    for (int i = 0; i < n; i++)
        out[i] = toned(out[i], &s); // want: warning loop-invariant "`powf(2, s->stops)` in `toned`" "pass it to `toned`"
}

void for_each_channel(float *restrict rgb, int n, const float *stops) {
    for (int i = 0; i < n; i++)
        for (int c = 0; c < 3; c++)
            rgb[3 * i + c] *= exp2f(stops[c]); // want: warning loop-invariant "changes only with `c`" "in a table"
}

void for_each_column(float *out, int w, int h, float fall) {
    for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++)
            out[y * w + x] *= expf(-fall * x); // want: warning loop-invariant "in a table before the `y` loop"
}

static double reciprocal(double x) {
    if (x < 1e-12)
        return 1e12;
    return 1 / x;
}

void folded(double *out, int n) {
    for (int i = 0; i < n; i++)
        out[i] *= log(reciprocal(16));
}
