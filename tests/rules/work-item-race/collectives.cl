// A work-group function gives two groups the same result for the same arguments.
__kernel void keys_counted_by_the_group(__global const int *keys, __global int *counts, __global int *seen) { // launch: none
    counts[get_group_id(0)] = work_group_reduce_add(keys[get_global_id(0)] > 0);
    seen[get_group_id(1) * get_global_size(0) + get_global_id(0)] = 1;
}

__kernel void values_counted_by_the_group(__global const int *values, __global int *counts) { // launch: none
    int mine = values[get_group_id(1) * get_global_size(0) + get_global_id(0)];
    counts[get_group_id(0)] = work_group_reduce_add(mine > 0); // want: error work-item-race "different groups"
}
