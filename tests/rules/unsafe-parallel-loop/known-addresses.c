static const int corner[6] = {0, 1, 2, 3, 1, 5};
int spread[4] = {10, 20, 32, 40}, shuffled[4] = {0, 0, 0, 0};

void repeats(double *x, const double *y) {
#pragma omp parallel for
    for (int i = 0; i < 6; i++)
        x[corner[i]] += y[i]; // want: error unsafe-parallel-loop "`corner[1]` is 1 and `corner[4]` is 1"
}

void repeats_out_of_reach(double *x, const double *y) {
#pragma omp parallel for
    for (int i = 0; i < 4; i++)
        x[corner[i]] += y[i];
#pragma omp parallel for
    for (int i = 0; i < 6; i++)
        x[corner[i]] = 0;
#pragma omp parallel for
    for (int i = 0; i < 6; i++)
#pragma omp atomic
        x[corner[i]] += y[i];
}

void offsets(double *x) {
#pragma omp parallel for
    for (int i = 0; i < 4; i++)
        x[spread[i]] = x[spread[i] + 12]; // want: warning unsafe-parallel-loop "unless another file"
#pragma omp parallel for
    for (int i = 0; i < 4; i++)
        x[spread[i]] = x[spread[i] + 1];
}

void shuffle(int i, int to) { shuffled[i] = to; }

void changed_elsewhere(double *x) {
#pragma omp parallel for
    for (int i = 0; i < 4; i++)
        x[shuffled[i]] = i;
}

void copied_for_swapped(double *old, double *new, int n, int steps) {
    for (int t = 0; t < steps; t++) {
#pragma omp parallel for
        for (int i = 1; i < n; i++)
            new[i] = old[i - 1] + old[i]; // want: error unsafe-parallel-loop "`old` and `new` are equal"
        old = new;
    }
}

void swapped(double *old, double *new, int n, int steps) {
    for (int t = 0; t < steps; t++) {
#pragma omp parallel for
        for (int i = 1; i < n; i++)
            new[i] = old[i - 1] + old[i];
        double *was = old;
        old = new, new = was;
    }
}

void in_place_from_the_second_step(double *from, double *to, int n, int steps) {
    for (int t = 0; t < steps; t++) {
#pragma omp parallel for
        for (int i = 0; i < n; i++)
            to[i] = from[i] * 2;
        from = to;
    }
}
