// Races that the obvious clause would only hide.
static void square(int x, int *result) { *result = x * x; } // want: unsafe-parallel-loop "give each its own"

void through_an_earlier_pointer(int *a, int n) {
    int result, *to = &result;
    #pragma omp parallel for
    for (int i = 0; i < n; i++) {
        square(a[i], to);
        a[i] = result;
    }
}

int place_of_the_greatest(const int *a, int n) {
    int most = a[0], at = 0;
    #pragma omp parallel for
    for (int i = 0; i < n; i++)
        if (a[i] > most) {
            most = a[i]; // want: warning unsafe-parallel-loop "`critical`"
            at = i; // want: warning unsafe-parallel-loop "both write `at`"
        }
    return at;
}

int a_reduction_does_not_keep_the_place(const int *a, int n) {
    int most = a[0], at = 0;
    #pragma omp parallel for reduction(max : most)
    for (int i = 0; i < n; i++)
        if (a[i] > most) {
            most = a[i];
            at = i; // want: warning unsafe-parallel-loop "both write `at`"
        }
    return at;
}

void part_of_it_is_set_beforehand(int *a, int n) {
    struct { int x, scale; } state = {0, 5};
    #pragma omp parallel for
    for (int i = 0; i < n; i++) {
        state.x = a[i]; // want: unsafe-parallel-loop "add `firstprivate(state)`"
        a[i] = state.x * state.scale;
    }
}
