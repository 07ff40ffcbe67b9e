__kernel void fade(__global float *v) {
    v[get_global_id(0)] *= 0.1; // want: warning double-promotion "write `0.1f`"
}

__kernel void wave(__global float *v, float t) {
    int i = get_global_id(0);
    v[i] = sin(2.0 * M_PI * t) * v[i]; // want: warning double-promotion "`2.0f`, `(float)M_PI` and `1e-3f`"
    v[i] = v[i] > 1e-3 * t ? v[i] : 0;
}

static float luma(float r, float g) { return 0.3 * r + 0.7 * g; } // want: warning double-promotion

__kernel void grey(__global float *v, __global const float *r, __global const float *g) {
    int i = get_global_id(0);
    v[i] = luma(r[i], g[i]);
}

// The result is the same in `float`, so the compiler narrows it.
__kernel void halve(__global float *v) {
    int i = get_global_id(0);
    v[i] = v[i] * 0.5;
    v[i] = v[i] > 0.25 ? v[i] : 1.0;
}

__kernel void meant(__global float *v, __global double *d, double scale) {
    int i = get_global_id(0);
    d[i] = v[i] * 0.1;
    v[i] = (double)v[i] * 0.1 + 3;
    v[i] = v[i] * scale + 0.1;
    v[i] = v[i] * 1e-60 * 1e50;
}

#ifdef WIDE
typedef double real;
#else
typedef float real;
#endif

__kernel void either(__global real *v) { v[get_global_id(0)] *= 0.1; }
