// The lanes of integer vector arithmetic are followed one by one.
__kernel void lanes(__global float *a, int w, int h, int r) {
    int x = get_global_id(0), y = get_global_id(1);
    int2 at = (int2)(x, y) + (int2)(r, r);
    float s = a[at.y * w + at.x]; // want: shared pattern=unit
    int2 edge = clamp((int2)(x, y) - 1, (int2)(0), (int2)(w - 1, h - 1));
    s += a[edge.y * w + edge.x]; // want: shared pattern=irregular usual_stride=1
    int2 doubled = (int2)(x, r) * 2;
    if (doubled.y) s++; // want: branch divergent=false
    if (doubled.x) s++; // want: branch divergent=true
}

__kernel void vectors_of_an_open_type(__global const SAMPLE *in, __global float4 *out) {
    out[get_global_id(0)] = convert_float4(vload4(0, in + 4 * get_global_id(0))); // want: shared variable=in pattern=unit
}
