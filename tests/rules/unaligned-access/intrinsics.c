#include <immintrin.h>
#include <stdint.h>
#include <stdlib.h>
_Alignas(32) float in[1024], out[1040], table[64][10], padded[64][16];
_Alignas(16) short samples[512];

void starts(void) {
    for (int i = 0; i < 1000; i += 8) {
        _mm256_store_ps(out + i + 1, _mm256_load_ps(in + i)); // want: error unaligned-access "4 bytes past a 32-byte"
        _mm256_storeu_ps(out + i + 1, _mm256_loadu_ps(in + i + 3));
        _mm256_stream_ps(out + i + 4, _mm256_setzero_ps()); // want: error unaligned-access "16 bytes past"
        _mm_store_ps(out + i + 4, _mm_load_ss(in + i + 1));
        _mm_store_ss(out + i + 1, _mm_load1_ps(in + i + 1));
        _mm_store1_ps(out + i + 1, _mm_load_ps1(in + i + 1)); // want: error unaligned-access _mm_store1_ps
        _mm256_maskstore_ps(out + i + 1, _mm256_set1_epi32(-1), _mm256_broadcast_ss(in + i + 1));
    }
    for (int i = 0; i < 500; i += 8) {
        __m128i v = _mm_load_si128((const __m128i *)&samples[i + 1]); // want: error unaligned-access "2 bytes past"
        _mm_storel_epi64((__m128i *)&samples[i + 1], v);
        _mm_storeu_si128((__m128i *)&samples[i + 1], _mm_lddqu_si128((const __m128i *)&samples[i + 3]));
    }
}

void steps(float *y, const float *x, int n) {
    for (int i = 0; i < n; i++)
        _mm_storeu_ps(y + i, _mm_load_ps(x + i)); // want: error unaligned-access "`i` loop" "4 bytes apart"
    for (int i = 0; i < n; i += 4)
        _mm256_store_ps(y + i, _mm256_setzero_ps()); // want: error unaligned-access "16 bytes apart"
    for (int i = 0; i < n; i++)
        if (i % 4 == 0)
            _mm_store_ps(y + i, _mm_setzero_ps());
    for (const float *p = x; p < x + n; p += 3)
        _mm_storeu_ps(y, _mm_load_ps(p)); // want: error unaligned-access "12 bytes apart"
}

void rows(float *image, int width, int height) {
    for (int r = 0; r < 64; r++)
        for (int c = 0; c < 8; c += 4) {
            _mm_store_ps(&table[r][c], _mm_setzero_ps()); // want: error unaligned-access "`r` loop" "40 bytes apart"
            _mm_store_ps(&padded[r][c], _mm_setzero_ps());
        }
    for (int r = 0; r < 64; r++)
        if (r % 2 == 0)
            for (int c = 0; c < 8; c += 4)
                _mm_store_ps(&table[r][c], _mm_setzero_ps());
    for (int r = 0; r < height; r++)
        for (int c = 0; c < width; c += 4)
            _mm_store_ps(image + r * width + c, _mm_setzero_ps());
}

void neighbours(float *y, const float *x, int n) {
    for (int i = 0; i < n; i += 4) {
        __m128 next = _mm_load_ps(x + i + 1); // want: error unaligned-access "_mm_load_ps(x + i)"
        __m128 here = _mm_load_ps(x + i), far = _mm_load_ps(x + i + 4);
        _mm_store_ps(y + i + 1, _mm_add_ps(here, _mm_add_ps(next, far)));
    }
}

void allocators(int n) {
    float *a = aligned_alloc(32, n * 4 + 64), *b = _mm_malloc(n * 4 + 64, 64), *c, *d = malloc(n * 4 + 64);
    if (posix_memalign((void **)&c, 32, n * 4 + 64))
        return;
    for (int i = 0; i < n; i += 8) {
        __m256 v = _mm256_load_ps(a + i + 2); // want: error unaligned-access
        _mm256_store_ps(b + i + 4, v); // want: error unaligned-access
        _mm256_store_ps(c + i + 1, v); // want: error unaligned-access
        _mm256_store_ps(d + i + 1, v); // want: error unaligned-access "16-byte"
    }
    for (int i = 0; i < n; i += 8) {
        _mm256_store_ps(b + i + 8, _mm256_load_ps(a + i));
        _mm256_store_ps(d + i, _mm256_load_ps(c + i));
    }
}

void tested_first(void) {
    float *p = out + 1;
    if (((uintptr_t)p & 31) == 0)
        for (int i = 0; i < 1000; i += 8)
            _mm256_store_ps(p + i, _mm256_setzero_ps());
    int i = 0;
    for (; (uintptr_t)(p + i) % 32; i++)
        p[i] = 0;
    for (; i < 1000; i += 8)
        _mm256_store_ps(p + i, _mm256_setzero_ps());
}

void under_a_test(const int *wanted) {
    for (int i = 0; i < 1000; i += 8)
        if (wanted[i])
            _mm256_store_ps(out + i + 1, _mm256_setzero_ps()); // want: error unaligned-access
}

static void clear8(float *p) {
    _mm256_store_ps(p, _mm256_setzero_ps()); // want: error unaligned-access
}

void through_a_helper(void) {
    for (int i = 0; i < 1000; i += 8)
        clear8(out + i + 2);
}

typedef float four __attribute__((vector_size(16)));
typedef float loose __attribute__((vector_size(16), aligned(4)));

void vector_types(void) {
    for (int i = 0; i < 1000; i += 8) {
        *(__m256 *)(out + i + 1) = *(__m256 *)(in + i); // want: error unaligned-access "vector type"
        *(__m256_u *)(out + i + 1) = *(const __m256_u *)(in + i + 1);
        *(four *)(out + i + 2) = *(four *)(in + i + 4); // want: error unaligned-access
        *(loose *)(out + i + 2) = *(const loose *)(in + i + 1);
        ((loose *)(out + 1))[i / 8] = ((loose *)(in + 1))[i / 8];
    }
}
