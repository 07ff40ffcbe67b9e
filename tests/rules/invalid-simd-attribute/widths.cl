#define LANES 3

__attribute__((num_simd_work_items(LANES))) // want: invalid-simd-attribute "use 2, 4, 8 or 16"
__attribute__((reqd_work_group_size(48, 1, 1)))
__kernel void three(__global float *v) { v[get_global_id(0)] = 0; }

__attribute__((num_simd_work_items(4))) // want: invalid-simd-attribute "needs a `reqd_work_group_size`"
__kernel void no_group(__global float *v) { v[get_global_id(0)] = 0; }

__attribute__((num_simd_work_items(8))) // want: invalid-simd-attribute "first size, 4" "width of 4"
__attribute__((reqd_work_group_size(4, 16, 1)))
__kernel void second_size_divides(__global float *v) { v[get_global_id(1) * 4 + get_local_id(0)] = 0; }

__attribute__((num_simd_work_items(2 * 8)))
__attribute__((reqd_work_group_size(16, 3, 1)))
__kernel void valid(__global float *v) { v[get_global_id(1) * 16 + get_local_id(0)] = 0; }

__attribute__((num_simd_work_items(SIMD_OF_THE_HOST)))
__attribute__((reqd_work_group_size(BLOCK_OF_THE_HOST, 1, 1)))
__kernel void left_open(__global float *v) { v[get_global_id(0)] = 0; }
