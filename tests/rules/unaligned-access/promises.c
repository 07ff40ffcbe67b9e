#include <stdlib.h>
float in[1024] __attribute__((aligned(64))), out[1040] __attribute__((aligned(64))), plain[1024];

void clauses(float *any, int n) {
    float *off = out + 1, *on = out + 16;
#pragma omp simd aligned(off : 32)
    for (int i = 0; i < n; i++)
        off[i] = off[i] + 1; // want: error unaligned-access "`aligned(off : 32)`" "4 bytes past"
#pragma omp simd aligned(on, any : 64)
    for (int i = 0; i < n; i++)
        on[i] = any[i];
#pragma omp simd aligned(any : 32)
    for (int i = 0; i < n; i++)
        any[i + 1] = 0; // want: note unaligned-access "4 bytes past a 32-byte"
#pragma omp simd aligned(off)
    for (int i = 0; i < n; i++)
        off[i] = 0; // want: error unaligned-access
}

void builtin(float *any, int n) {
    float *wrong = __builtin_assume_aligned(out + 2, 32), *right = __builtin_assume_aligned(out + 2, 32, 8);
    float *whole = __builtin_assume_aligned(any, 32), *half = __builtin_assume_aligned(whole + 4, 32);
    for (int i = 0; i < n; i++)
        wrong[i] = 0; // want: error unaligned-access __builtin_assume_aligned
    for (int i = 0; i < n; i++)
        right[i + 6] = 0;
    for (int i = 0; i < n; i++)
        half[i] = 0; // want: error unaligned-access "16 bytes past"
}

void intel(int n) {
#pragma vector aligned
    for (int i = 1; i < n; i++)
        out[i] = 0; // want: error unaligned-access "drop the pragma"
#pragma vector aligned
    for (int i = 0; i < n; i++)
        out[i] = in[i];
}

void notes(int n) {
    for (int i = 0; i < 1000; i++)
        out[i + 1] = in[i]; // want: note unaligned-access "`out[i + 1]`"
    for (int i = 0; i < 1000; i++)
        out[i] = in[i] + in[i + 1] + in[i + 2];
    for (int i = 1; i < 1000; i++)
        plain[i] = 0;
    float *heap = malloc(n * sizeof *heap);
    for (int i = 1; i < n; i++)
        heap[i] = 0;
}
