// The help names a place between the two accesses that a whole group reaches, or else the test that is in the way.
__kernel void before_the_branch(__global int *v, __local int *t) {
    int me = get_local_id(0);
    t[me] = v[get_global_id(0)];
    if (me < 8) {
        int next = t[me + 8]; // want: error work-item-race "before line 5, where all"
        v[get_global_id(0)] = next;
    }
}

__kernel void before_the_test_of_a_flag(__global int *v, __local int *t) {
    int is_last = get_local_id(0) == 7;
    if (get_local_id(0) == 0) t[0] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    v[get_global_id(0)] = t[0];
    if (is_last) {
        t[0] = 1; // want: error work-item-race "before line 16, where all"
    }
}

__kernel void before_the_return(__global int *v, __local int *t) {
    int me = get_local_id(0);
    t[me] = v[get_global_id(0)];
    if (me >= 8)
        return;
    v[get_global_id(0)] = t[me + 8]; // want: error work-item-race "before line 24, where all"
}

__kernel void after_the_loop_of_each(__global int *v, __local int *t) {
    int me = get_local_id(0), sum = 0;
    for (int i = me; i < 100; i += 64)
        t[i] = i;
    for (int i = 0; i < 100; i++)
        sum += t[i]; // want: error work-item-race "before line 33, where all"
    v[get_global_id(0)] = sum;
}

__kernel void both_in_one_branch(__global int *v, __local int *t) {
    int me = get_local_id(0);
    if (me < 8) {
        t[me] = v[get_global_id(0)];
        v[get_global_id(0)] = t[7 - me]; // want: error work-item-race "before line 42; all the work-items must reach it, whatever `me < 8` is"
    }
}

__kernel void fence_in_a_branch(__global int *v, __local int *t) {
    int me = get_local_id(0);
    if (me < 8) {
        t[me] = v[get_global_id(0)];
        mem_fence(CLK_LOCAL_MEM_FENCE);
        v[get_global_id(0)] = t[7 - me]; // want: error work-item-race "make it" "whatever `me < 8` is"
    }
}

__kernel void both_on_one_line(__global int *v, __local int *t) {
    int me = get_local_id(0);
    t[me] = me; v[get_global_id(0)] = t[me / 2]; // want: error work-item-race "between the two accesses"
}

void shift(__local int *t, int me) {
    t[me] = t[me + 1] + 1; // want: error work-item-race "read into a private variable"
}

__kernel void one_statement_of_a_callee(__global int *v, __local int *t) {
    t[get_local_id(0) + 1] = v[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    shift(t, get_local_id(0));
}

int mirrored(__local int *t, int value) {
    t[get_local_id(0)] = value; // want: error work-item-race "before line 71, where all"
    barrier(CLK_LOCAL_MEM_FENCE);
    return t[get_local_size(0) - 1 - get_local_id(0)];
}

__kernel void two_calls_of_one_callee(__global int *v, __local int *t) {
    int once = mirrored(t, v[get_global_id(0)]);
    v[get_global_id(0)] = mirrored(t, once + 1);
}

__kernel void one_barrier_for_two_arrays(__global int *v, __local int *a, __local int *b) {
    int me = get_local_id(0);
    a[me] = me;
    b[me] = -me;
    if (me == 0) {
        v[2 * get_group_id(0)] = a[1]; // want: error work-item-race "before line 85"
        v[2 * get_group_id(0) + 1] = b[1];
    }
}

__kernel void flag_for_the_barrier_that_always_runs(__global int *v, int rounds) {
    size_t base = get_group_id(0) * get_local_size(0), me = get_local_id(0);
    int next = v[base + (me + 1) % get_local_size(0)];
    for (int r = 0; r < rounds; r++)
        barrier(CLK_LOCAL_MEM_FENCE);
    barrier(CLK_LOCAL_MEM_FENCE);
    v[base + me] = next + 1; // want: error work-item-race "the barrier on line 96"
}

// The witness is in one group, so the help starts there, and says what a second group adds.
__kernel void in_a_group_and_perhaps_across(__global int *v) {
    int next = v[get_global_id(0) + 1];
    v[get_global_id(0)] = next + 1; // want: error work-item-race "within a work-group, put `barrier(CLK_GLOBAL_MEM_FENCE)` before line 103" "race too if there is more than one work-group, and no barrier orders"
}

__kernel void in_a_group_and_across(__global int *v) {
    int next = v[get_global_id(0) + 1];
    v[get_global_id(0)] = next + get_group_id(0); // want: error work-item-race "within a work-group" "different groups race too, and no barrier orders"
}

__kernel void two_roles(__global int *v) {
    if (get_group_id(0) == 0)
        v[get_local_id(0)] += 1;
    else
        v[get_local_size(0) + get_local_id(0)] += 2; // want: warning work-item-race "more than 2 work-groups" "at most 2 groups, say so with `if (get_group_id(0) > 1) return;`"
}
