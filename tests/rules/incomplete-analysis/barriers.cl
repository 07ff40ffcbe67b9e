kernel void too_many_divisions(int n, int m) {
    int l = get_local_id(0);
    if ((l % 3 == n % 5 || l / 7 == m % 11) && (l + n) % 13 != 2 && (l + m) / 17 != n % 19 && (l - m) % 23 != 1)
        barrier(CLK_LOCAL_MEM_FENCE); // want: note incomplete-analysis "whether a whole work-group reaches it"
}

kernel void decided(int n) {
    if (get_local_id(0) < get_local_size(0))
        barrier(CLK_LOCAL_MEM_FENCE);
}
