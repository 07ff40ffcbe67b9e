void put(int *anywhere, int value) { *anywhere = value; } // want: error work-item-race

kernel void reserves(read_only pipe int from, write_only pipe int to, global int *out, local int *tile) {
    int me = get_local_id(0), packet;
    reserve_id_t mine = reserve_read_pipe(from, 1), ours = work_group_reserve_write_pipe(to, get_local_size(0));
    if (is_valid_reserve_id(mine) && read_pipe(from, mine, 0, &packet) == 0)
        commit_read_pipe(from, mine);
    tile[me] = packet + get_pipe_num_packets(from);
    write_pipe(to, ours, me, &tile[me + 1]); // want: error work-item-race
    work_group_commit_write_pipe(to, ours);
}

kernel void half_reserve(write_only pipe int to) {
    if (get_local_id(0) < 4)
        work_group_reserve_write_pipe(to, 4); // want: error divergent-barrier
}

kernel void generic_pointer(global int *out) {
    put(out + get_global_id(0) / 2, get_global_id(0));
}

kernel void parent(global int *out, int n) {
    int me = get_global_id(0);
    out[me] = n;
    clk_event_t ran;
    enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(n), 0, 0, &ran, ^{ out[get_global_id(0)] = me; });
    release_event(ran);
}

kernel void enqueuing_is_no_barrier(global int *out, local int *tile, queue_t queue) {
    void (^child)(void) = ^{ out[0] = 0; };
    int me = get_local_id(0);
    tile[me] = me;
    enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(1), child);
    out[get_global_id(0)] = tile[me + 1]; // want: error work-item-race
}
