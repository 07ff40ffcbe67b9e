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
    rows[y] *= 2; // want: note work-item-race "if there is more than one work-item in dimension 0"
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
    row[x] = read_imagef(image, (int2)(x, y)); // want: note work-item-race "more than one work-item in dimension 1"
}

// Each row has one group. A second one along the row would only repeat its work.
__kernel void one_group_a_row(__global float *rows, int launched, int height, int width) { // launch: none
    if (get_global_id(0) >= launched || get_global_id(1) >= height)
        return;
    for (int x = get_local_id(0); x < width; x += get_local_size(0))
        rows[get_global_id(1) * width + x] *= 2; // want: note work-item-race "more than one work-group in dimension 0"
}

// One launch of a single group would mend both.
__kernel void two_results(__global const int *in, __global int *low, __global int *high) {
    if (get_local_id(0) == 0) {
        low[0] = in[get_global_id(0)]; // want: warning work-item-race "more than one work-group"
        high[0] = in[get_global_id(0) + 1];
    }
}

// A helper that suits groups of any shape does not show that this kernel's have a second dimension.
int first_two(__local int *t) {
    int me = get_local_id(1) * get_local_size(0) + get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me == 0) t[me] += t[me + 1];
    barrier(CLK_LOCAL_MEM_FENCE);
    return t[0];
}

__kernel void flat_caller(__global int *v, __local int *t) { // launch: none
    t[get_local_id(0)] = v[get_global_id(0)];
    v[get_global_id(0)] = first_two(t);
}

__kernel void square_caller(__global int *v, __local int *t, int width) { // launch: none
    int at = get_global_id(1) * width + get_global_id(0);
    t[get_local_id(0)] = v[at]; // want: error work-item-race
    v[at] = first_two(t);
}

// Every work-item stores to the slot of its second id, so the sub-groups lie along that one.
__kernel void lanes_along_the_second_id(__global int *v, __local int *t) { // launch: none
    t[get_local_id(1)] = v[get_global_id(0) * 64 + get_sub_group_local_id()];
}
