pipe int stream __attribute__((xcl_reqd_pipe_depth(32)));
global int scratch[1024];

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void give(global int *in, int n) {
    int line[4][8] __attribute__((xcl_array_partition(variable = line, type = cyclic, factor = 2)));
    __attribute__((xcl_dependence(variable = "line", type = "intra", dependent = "false")))
    __attribute__((xcl_pipeline_loop)) __attribute__((opencl_unroll_hint(2)))
    send: for (int i = 0; i < n; i++)
        write_pipe_block(stream, &in[i]);
    #pragma unroll
    keep: for (int i = 0; i < 8; i++)
        scratch[i] = in[i];
    last: int left = get_pipe_num_packets(stream);
    while (write_pipe(stream, &left) != 0) {}
}

__attribute__((xcl_max_work_group_size(64, 1, 1), xcl_zero_global_work_offset)) kernel void take(global int *out, int n) {
    read_pipe_block(stream, &out[get_local_id(0) / 2]); // want: error work-item-race
}

kernel void no_warps(global int *out, int n) {
    rows: for (int j = 0; j < n; j++)
        read_pipe(stream, out + get_global_id(0) * n + j);
}
