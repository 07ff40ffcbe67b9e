#pragma OPENCL EXTENSION cl_intel_channels : enable
#include "ihc_apint.h"
#define LINK(name) channel float name __attribute__((depth(2)))
typedef struct { int v[4]; } quad;
typedef unsigned int __attribute__((__ap_int(3))) three_bits;
channel quad quads __attribute__((depth(4), io("eth0")));
channel int chain[4][2], counts;
channel bool done;
LINK(floats);

int next(channel int from) { return read_channel_intel(from); }

__attribute__((max_global_work_dim(0), autorun, num_compute_units(3))) kernel void relay(void) {
    const int unit = get_compute_id(0);
    int kept[64] __attribute__((memory, numbanks(2), bankwidth(4), doublepump, merge("a", "depth")));
    #pragma ii 1
    #pragma loop_coalesce 2
    #pragma max_concurrency 1
    while (1) {
        bool valid;
        kept[unit] = __fpga_reg(read_channel_nb_intel(chain[unit][0], &valid)) + next(counts);
        if (valid && !write_channel_nb_altera(chain[unit + 1][0], kept[unit]))
            write_channel_intel(done, true);
        mem_fence(CLK_CHANNEL_MEM_FENCE);
    }
}

kernel void each_gets_its_own(global float *out, local float *tile) {
    int me = get_local_id(0);
    tile[me] = read_channel_intel(floats);
    out[get_global_id(0)] = tile[me + 1]; // want: error work-item-race
}

kernel void stores_differ(global int *out) {
    out[get_global_id(0) / 2] = read_channel_altera(quads).v[1]; // want: error work-item-race
}

kernel void no_warps(global float *out, int n) {
    for (int j = 0; j < n; j++)
        out[get_global_id(0) * n + j] = read_channel_intel(floats);
}

kernel void promises(global int *restrict a, global int *restrict b, int n) {
    #pragma ivdep
    for (int i = 1; i < n; i++)
        a[i] = a[i - 1] + read_channel_intel(counts); // want: error unsafe-parallel-loop
    #pragma ivdep array(b)
    for (int i = 1; i < n; i++)
        a[i] = a[i - 1] + __burst_coalesced_load(&b[i]);
    #pragma ivdep safelen(8)
    for (int i = 8; i < n; i++)
        a[i] = a[i - 8];
    #pragma ivdep
    for (int i = 0; i < n; i++)
        a[read_channel_intel(counts)] += 1;
}

kernel void registers(global int *restrict a, int n) {
    int taps[32], small[8], ram[32];
    #pragma ivdep
    for (int i = 0; i < n; i++) {
        #pragma unroll
        for (int t = 31; t > 0; t--)
            taps[t] = taps[t - 1];
        taps[0] = a[i];
        small[(i + 1) % 8] = small[i % 8] + taps[31];
    }
    #pragma ivdep
    for (int i = 1; i < 32; i++)
        ram[i] = ram[i - 1] + 1; // want: error unsafe-parallel-loop
    a[0] = ram[n] + small[n];
}

kernel void widths(global int *restrict a, global uint10_t *restrict b) {
    ap_int<(3 > 2) + 20> sum = 0;
    ap_uint<200> wide = 1;
    #pragma ivdep
    for (int i = 0; i < 8; i++) {
        three_bits from = i + 8, to = i; // the same, since they wrap
        sum += b[i];
        a[to] = a[from] + (int)(wide << i);
    }
    uint2_t at = 3;
    #pragma ivdep
    for (int i = 0; i < 2; i++, at++)
        a[at] = a[4 + 4 * i] + a[4];
}

__attribute__((max_global_work_dim(0))) kernel void single_work_item(global int *out) {
    out[get_global_id(0) / 2] = read_channel_intel(counts);
}

kernel void signals(global int *out, local int *tile) {
    int me = get_local_id(0);
    tile[me] = me;
    mem_fence(CLK_LOCAL_MEM_FENCE | CLK_CHANNEL_MEM_FENCE);
    write_channel_intel(done, true);
    read_channel_intel(counts);
    out[get_global_id(0)] = tile[me + 1]; // want: note work-item-race
}

kernel void narrow_counter(global int *a) {
    #pragma ivdep
    for (uint10_t i = 1; i < 100; i++)
        a[i] = a[i - 1]; // want: error unsafe-parallel-loop
}

kernel void narrow_ids(global int *a, local int *tile) {
    uint2_t wrapped = 5, me = get_local_id(0);
    if (wrapped == 5)
        a[0] = get_global_id(0);
    tile[me] = get_local_id(0); // want: error work-item-race
}
