// A test of the arguments alone lowers a race, and does not hide it.
void shifts_if_asked(int *p, int n, int shift) {
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        if (shift)
            p[i + 1] = p[i]; // want: warning unsafe-parallel-loop "if the arguments lead them past `shift`" "writes `p[1]`"
}

void shifts_an_optional_array(int *p, int *extra, int n) {
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        p[i] = 0;
        if (extra)
            extra[i] = extra[i + 1]; // want: warning unsafe-parallel-loop "past `extra`"
    }
}

void one_mode_for_all(int *p, int *out, int n, int mode) {
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        if (mode == 1) p[i + 1] = i;
        if (mode == 2) out[i] = p[i];
    }
}

void serial_when_it_shifts(int *p, int n, int shift) {
#pragma omp parallel for if (!shift)
    for (int i = 0; i < n; i++)
        if (shift) p[i + 1] = p[i];
}

void free_offset(int *p, int n, int gap, int copy) {
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        if (copy) p[i + gap] = p[i];
}

void entered_only_without_it(int *p, int n, int shift) {
    if (shift) return;
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        if (shift) p[i + 1] = p[i];
}

static void never_asked(int *p, int n, int shift) {
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        if (shift) p[i + 1] = p[i];
}

void only_caller(int *p, int n) { never_asked(p, n, 0); }

#define SCALE_OR_STOP                                                                                                  \
    if (mode == 1) v *= 2;                                                                                             \
    else if (mode == 2) v *= 3;                                                                                        \
    else if (mode == 3) v *= 5;                                                                                        \
    else if (mode == 4) v *= 7;                                                                                        \
    else if (mode == 5) v *= 9;                                                                                        \
    else break

void one_of_many_modes(float *p, long w, long h, int mode) {
#pragma omp parallel for
    for (long y = 0; y < h; y++)
        for (long x = 0; x < w; x++) {
            float v = p[(y == 0 ? y + 1 : y - 1) * w + x];
            SCALE_OR_STOP;
            p[y * w + x] += v; // want: warning unsafe-parallel-loop "through the tests of `mode`"
        }
}

void only_the_later_modes(float *p, long w, long h, int mode) {
    if (mode < 4) return;
#pragma omp parallel for
    for (long y = 1; y < h; y++)
        for (long x = 0; x < w; x++) {
            float v = p[(y - 1) * w + x]; // want: warning unsafe-parallel-loop "through the tests of `mode`"
            SCALE_OR_STOP;
            p[y * w + x] += v;
        }
}

void entered_in_no_mode(float *p, long w, long h, int mode) {
    if (mode > 0) return;
#pragma omp parallel for
    for (long y = 1; y < h; y++)
        for (long x = 0; x < w; x++) {
            float v = p[(y - 1) * w + x];
            SCALE_OR_STOP;
            p[y * w + x] += v;
        }
}

static void called_in_no_mode(float *p, long w, long h, int mode) {
#pragma omp parallel for
    for (long y = 1; y < h; y++)
        for (long x = 0; x < w; x++) {
            float v = p[(y - 1) * w + x];
            SCALE_OR_STOP;
            p[y * w + x] += v;
        }
}

void passes_no_mode(float *p, long w, long h) { called_in_no_mode(p, w, h, 6); }
