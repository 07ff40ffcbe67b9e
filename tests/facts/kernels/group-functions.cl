// flags: --extra-arg=-cl-std=CL2.0
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
__kernel void results(__global int *v) {
    int mine = v[get_global_id(0)], t = 0;
    if (work_group_reduce_add(mine)) t++; // want: branch divergent=false
    if (work_group_broadcast(mine, 0)) t++; // want: branch divergent=false
    if (work_group_scan_inclusive_add(1) > 3) t++; // want: branch divergent=true
    if (sub_group_reduce_add(mine)) t++; // want: branch divergent=true
    if (get_num_sub_groups() > 1) t++; // want: branch divergent=false
    if (get_sub_group_size() > 8) t++; // want: branch divergent=true
    v[get_global_id(0)] = t;
}
