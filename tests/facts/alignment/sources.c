#include <immintrin.h>
#include <stdint.h>
#include <stdlib.h>
_Alignas(32) float a[1024], rows[8][12];
_Alignas(16) float half[1024];
typedef struct __attribute__((aligned(64))) { float first[16], second[16]; } block;

void declared(const block *b, float *any, const int *wanted, int n) {
    for (int i = 0; i < 16; i++) {
        a[i] = 0; // want: access alignment=aligned masked=false
        a[i + 1] = 0; // want: access alignment=unaligned
        half[i] = 0; // want: access alignment=unknown
        half[i + 1] = 0; // want: access alignment=unaligned
        a[n + i] = 0; // want: access alignment=unknown
        a[8 * n + i] = 0; // want: access alignment=aligned
        any[i] = b->second[i]; // want: access variable=any alignment=unknown ; access variable=b alignment=aligned
        if (wanted[i])
            a[i] = 1; // want: access masked=true
    }
}

void allocated(int n) {
    float *wide = aligned_alloc(64, n * 4), *heap = malloc(n * 4);
    float *rounded = (float *)(((uintptr_t)heap + 31) & ~(uintptr_t)31);
    for (int i = 0; i < n; i++) {
        wide[i] = 0; // want: access alignment=aligned
        heap[i] = 0; // want: access alignment=unknown
        heap[i + 1] = 0; // want: access alignment=unaligned
        rounded[i] = 0; // want: access alignment=aligned
    }
}

float *global;

void promised(float *p, float *q, int n) {
    q = __builtin_assume_aligned(q, 16);
#pragma omp simd aligned(p, global : 64)
    for (int i = 0; i < n; i++) {
        p[i] = 0; // want: access alignment=aligned
        p[i + 8] = 0; // want: access alignment=unaligned
        q[i + 4] = 0; // want: access alignment=aligned
        global[i] = 0; // want: access variable=global alignment=aligned
    }
}

void intrinsics(float *p, double *d, __m256i mask, int n) {
    for (int i = 0; i < n; i += 8) {
        _mm_store_ps(a + i + 4, _mm_setzero_ps()); // want: access mode=write alignment=aligned stride_bytes=32
        __m256 v = _mm256_loadu_ps(a + i + 4); // want: access mode=read alignment=unaligned pattern=unit
        _mm256_maskstore_ps(p + i, mask, v); // want: access masked=true
        _mm_storeu_pd(d, _mm_loaddup_pd(d + i)); // want: access mode=read stride=8
    }
}

struct { _Alignas(32) float lanes[64]; } holder;

void aligned_by_a_member(void) {
    for (int i = 0; i < 56; i += 8)
        _mm256_storeu_ps(holder.lanes + i, _mm256_setzero_ps()); // want: access alignment=aligned
}
