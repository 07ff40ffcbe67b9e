// A warning states all that its witness needs.

__kernel void under_a_mode(__global int *total, __global const int *in, int mode) { // launch: mode=3
    if (mode == 3 && get_local_id(0) == 0)
        total[0] += in[get_global_id(0)]; // want: warning work-item-race "more than one work-group, for arguments such as `mode = 3`"
}

__kernel void whatever_the_arguments(__global int *total, __global const int *in, int step) {
    if (get_local_id(0) == 0)
        total[0] += in[get_global_id(0) * step]; // want: warning work-item-race "more than one work-group: "
}

// Hosts with one macro for all kernels check an id that they launch only one of.
__kernel void only_checks_an_id(__global float *rows, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height)
        return;
    rows[y] *= 2; // want: warning work-item-race "if there is more than one work-item in dimension 0"
}

__attribute__((reqd_work_group_size(8, 8, 1)))
__kernel void forgets_an_id(__global float *rows, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height)
        return;
    rows[y] *= 2; // want: error work-item-race
}

// An image takes two coordinates even if it has one row.
__kernel void reads_one_row(__global float4 *row, __read_only image2d_t image) { // launch: none
    int x = get_global_id(0), y = get_global_id(1);
    row[x] = read_imagef(image, (int2)(x, y)); // want: warning work-item-race "more than one work-item in dimension 1"
}
