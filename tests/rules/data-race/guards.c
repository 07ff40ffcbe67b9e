#include <omp.h>
int total, data, ready;
omp_lock_t one, other;
void enter(void), leave(void), meet(void);
double measure(int);

void names(void) {
#pragma omp parallel
    {
#pragma omp critical(a)
        total++;
#pragma omp critical(a)
        total--;
    }
#pragma omp parallel
    {
#pragma omp critical(a)
        total++;
#pragma omp atomic
        total--; // want: error data-race "one `critical` name"
    }
}

void locks(void) {
#pragma omp parallel
    {
        omp_set_lock(&one);
        total++;
        omp_unset_lock(&one);
        omp_set_lock(&one);
        total--;
        data++;
        omp_unset_lock(&one);
        omp_set_lock(&other);
        data--; // want: error data-race
        omp_unset_lock(&other);
    }
}

void unseen(double *part) {
#pragma omp parallel
    {
        enter();
        total++; // want: warning data-race "`enter`" "takes a lock"
        leave();
    }
#pragma omp parallel
    {
        part[omp_get_thread_num()] = measure(0);
        meet();
        measure(part[0]); // want: note data-race "`meet`" "is a barrier"
    }
}

void flag(void) {
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 0) {
        data = 42;
#pragma omp atomic write release
        ready = 1;
    } else {
        int seen = 0;
        while (!seen) {
#pragma omp atomic read acquire
            seen = ready;
        }
        total = data + ready;
    }
}

void set_too_early(void) {
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 0) {
#pragma omp atomic write release
        ready = 1;
        data = 42;
    } else {
        int seen = 0;
        while (!seen) {
#pragma omp atomic read acquire
            seen = ready;
        }
        total = data; // want: error data-race
    }
}

void last_to_arrive(void) {
#pragma omp parallel
    {
        int ticket;
#pragma omp atomic capture
        ticket = ++ready;
        if (ticket == omp_get_num_threads())
            total++;
    }
}

void checked_twice(double *best) {
#pragma omp parallel
    {
        double mine = measure(omp_get_thread_num());
        if (mine > *best) {
#pragma omp critical
            if (mine > *best)
                *best = mine;
        }
    }
}

void own_lock(void) {
#pragma omp parallel
    {
        omp_lock_t mine;
        omp_init_lock(&mine);
        omp_set_lock(&mine);
        total++; // want: error data-race
        omp_unset_lock(&mine);
    }
}

void producer_and_consumer(void) {
#pragma omp parallel sections
    {
        for (;;)
#pragma omp critical(put)
            if (total < 8)
                total++;
#pragma omp section
        for (;;)
#pragma omp critical(take)
            if (total > 0) // want: warning data-race
                total--;
    }
}
