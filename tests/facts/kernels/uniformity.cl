// Data, sync and temporal divergence.
typedef struct { int mine, ours; } Pair;

int twice(int v) { return 2 * v; }
void fill(Pair *p, int mine, int ours) { p->mine = mine; p->ours = ours; }

__kernel void none(__global int *v, int n) { // want: kernel has_divergence=false
    if (n > get_group_id(0)) v[get_group_id(0)] = 1; // want: branch divergent=false
}

__kernel void ways(__global int *v, __global int *count, __read_only image2d_t im, sampler_t s, int n) { // want: kernel has_divergence=true
    int me = get_local_id(0); // want: value name=me divergent=true dimensions=[0] stride=1
    int row = get_local_id(1) * n; // want: value name=row dimensions=[1] stride=0
    int same, differs, k = 0, t = 0;
    if (me < 4) { same = n; differs = 1; } else { same = n; differs = 2; }
    if (same) t++; // want: branch divergent=false
    if (differs == 1) t++; // want: branch divergent=true
    if (twice(n) > 3) t++; // want: branch divergent=false
    if (twice(me) > 3) t++; // want: branch divergent=true
    while (k < me) k++; // want: value name=k divergent=false
    if (k > 2) t++; // want: branch divergent=true
    if (atomic_inc(count) > 3) t++; // want: branch divergent=true
    if (v[n] > 3) t++; // want: branch divergent=false
    if (read_imagef(im, s, (int2)(n, 0)).x > 0) t++; // want: branch divergent=false
    if (read_imagef(im, s, (int2)(me, 0)).x > 0) t++; // want: branch divergent=true
    if (get_image_width(im) > n) t++; // want: branch divergent=false
    Pair p;
    fill(&p, me, n);
    if (p.ours) t++; // want: branch divergent=false
    if (p.mine) t++; // want: branch divergent=true
    int clean[2] = {n, 1}, by_index[2] = {0, 0}, by_control[2] = {0, 0};
    by_index[me & 1] = 1;
    if (me) by_control[0] = 1;
    if (clean[n & 1]) t++; // want: branch divergent=false
    if (by_index[0]) t++; // want: branch divergent=true
    if (by_control[0]) t++; // want: branch divergent=true
    int2 lanes = (int2)(me, n);
    if (lanes.y) t++; // want: branch divergent=false
    if (lanes.x) t++; // want: branch divergent=true
    if (get_global_id(0) - get_local_id(0) > n) t++; // want: branch divergent=false
    if (me < 8)
        if (n > 3) t++; // want: branch divergent=false
    v[get_global_id(1) * n + get_global_id(0)] = t + row;
}

__kernel void polled(volatile __global int *flag, __global int *v) {
    if (flag[0]) v[get_global_id(0)] = 1; // want: branch divergent=true
}
