// Each thread has a slot of its own, though not by `omp_get_thread_num()`.
float slots[1024];
int tickets;

void given_by_the_caller(const float *a, int n, int thread) {
    #pragma omp for
    for (int i = 0; i < n; i++)
        slots[thread * 16] += a[i];
}

void taken_from_a_counter(const float *a, int n) {
    int next = 0;
    #pragma omp parallel
    {
        int mine, other;
        #pragma omp critical
        mine = next++;
        #pragma omp atomic capture
        other = tickets++;
        #pragma omp for
        for (int i = 0; i < n; i++) {
            slots[mine * 16] += a[i];
            slots[512 + other * 16] += a[i];
        }
    }
}
