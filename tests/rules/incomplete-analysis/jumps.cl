kernel void into_a_loop(global int *p, int n) {
    int l = get_local_id(0);
    if (l < 3)
        goto inside;
again:
    p[get_global_id(0)]++;
inside:
    barrier(CLK_LOCAL_MEM_FENCE); // want: note incomplete-analysis "whether a whole work-group reaches it"
    if (n-- > l)
        goto again;
}
