// flags: --cpu neon
#include <arm_neon.h>
_Alignas(16) float in[1024], out[1040];

void asserts_nothing(void) {
    for (int i = 0; i < 1000; i += 4)
        vst1q_f32(out + i + 1, vld1q_f32(in + i + 3));
}

void lanes(uint8_t *bytes, uint32x2_t v, int n) {
#pragma omp parallel for
    for (int i = 0; i < n; i += 2)
        vst1_lane_u32((uint32_t *)(bytes + i), vadd_u32(v, vdup_n_u32(i)), 0); // want: error unsafe-parallel-loop
#pragma omp parallel for
    for (int i = 0; i < n; i += 4)
        vst1_lane_u32((uint32_t *)(bytes + i), vadd_u32(v, vdup_n_u32(i)), 0);
}
