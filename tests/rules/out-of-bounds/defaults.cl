#ifndef GROUPS
#define GROUPS 1
#endif
#ifndef WIDTH
#define WIDTH 64
#endif

kernel void placeholder(global float *out) {
    local float sums[GROUPS];
    for (int k = 0; k < 4; k++)
        sums[k] = 0; // want: warning out-of-bounds "if `GROUPS` keeps its default"
}

kernel void follows(global float *out) {
    local float sums[GROUPS];
    for (int k = 0; k <= GROUPS; k++)
        sums[k] = 0; // want: error out-of-bounds
}

__attribute__((reqd_work_group_size(WIDTH, 1, 1))) kernel void alike(global float *out) {
    local float row[WIDTH];
    row[get_local_id(0) + 1] = 0; // want: error out-of-bounds
}
