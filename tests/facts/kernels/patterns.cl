// Addresses across neighbours in dimension 0.
__kernel void idioms(__global float *a, __global const int *idx, __local float *tile, int w, int n, int r) {
    int x = get_global_id(0), y = get_global_id(1), me = get_local_id(0);
    float s = a[mad24(y, w, x)]; // want: shared pattern=unit stride=1 stride_bytes=4 space=global
    s += a[mul24(x, w)]; // want: shared pattern=constant stride=w
    s += a[y]; // want: shared pattern=uniform divergent_control=false
    s += a[n - x]; // want: shared pattern=unit stride=-1
    s += a[clamp(x - r, 0, w - 1)]; // want: shared pattern=irregular usual_stride=1
    s += a[x / w * w + x % w]; // want: shared pattern=unit
    s += a[x % w]; // want: shared pattern=irregular usual_stride=1
    s += a[x / w]; // want: shared pattern=irregular usual_stride=0
    s += a[x * x]; // want: shared pattern=irregular
    s += a[idx[x]]; // want: shared variable=a pattern=gather
    s += a[idx[y] + x]; // want: shared variable=a pattern=unit
    s += a[x - me]; // want: shared pattern=uniform
    s += a[get_group_id(0) * get_local_size(0) + me]; // want: shared pattern=unit
    s += a[x << 2]; // want: shared pattern=constant stride=4
    s += a[get_global_id(r)]; // want: shared pattern=unknown
    s += vload4(x, a).x; // want: shared pattern=unit stride_bytes=16
    s += vload3(x, a).x; // want: shared pattern=unit stride_bytes=12
    s += vload4(x, (__global const uchar *)a).x; // want: shared pattern=unit stride_bytes=4
    s += vload4(0, a + x).x; // want: shared stride_bytes=4
    s += ((__global float3 *)a)[x].y; // want: shared stride_bytes=16
    s += vload_half(x, (__global half *)a); // want: shared pattern=unit stride_bytes=2
    s += a[select(x, w, r)]; // want: no shared pattern=uniform
    s += a[mad_sat(y, w, 0) + x]; // want: shared pattern=unit
    tile += me + r;
    for (int k = -r; k <= r; k++) s += tile[k]; // want: shared pattern=unit space=local
    for (int i = x; i < n; i += get_global_size(0))
        s += a[i]; // want: shared pattern=unit divergent_control=true
    a[y * w + x] = s;
}
