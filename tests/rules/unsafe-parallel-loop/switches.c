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
