// Two work-items store each element, but the same value: that is slow, and no race.
__kernel void distances(__global float *d, __global const float *p, int n) {
    int i = get_global_id(0), j = get_global_id(1);
    float apart = fabs(p[i] - p[j]);
    d[i * n + j] = apart; // want: uncoalesced-access
    d[j * n + i] = apart;
}

__kernel void a_few_work_items_once(__global uint *counts) {
    if (get_local_id(0) < 16)
        counts[get_local_id(0) * get_num_groups(0) + get_group_id(0)] = 0; // want: note uncoalesced-access "16 work-items"
}
