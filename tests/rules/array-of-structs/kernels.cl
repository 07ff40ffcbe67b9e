typedef struct { float x, y, z, mass, vx, vy, vz, charge; } Particle;
typedef struct { uchar r, g, b, a; } Pixel;
typedef struct { float x, y, z, w; } Quad;

__kernel void one_member(__global const Particle *p, __global float *out) {
    out[get_global_id(0)] = p[get_global_id(0)].mass; // want: array-of-structs "4 of the 32 bytes" "`mass`"
}

__kernel void through_a_pointer(__global Particle *all) {
    __global Particle *p = &all[get_global_id(0)];
    p->x += p->vx; // want: array-of-structs "8 of the 32 bytes"
}

__kernel void most_members(__global Particle *p) {
    int i = get_global_id(0);
    p[i].x += p[i].vx;
    p[i].y += p[i].vy;
    p[i].z += p[i].vz;
}

__kernel void whole(__global const Particle *in, __global Particle *out) {
    out[get_global_id(0)] = in[get_global_id(0)];
}

__kernel void same_for_all(__global const Particle *p, __global float *out, int n) {
    for (int k = 0; k < n; k++) out[get_global_id(0)] += p[k].mass;
}

__kernel void one_channel(__global const Pixel *in, __global uchar *out) {
    out[get_global_id(0)] = in[get_global_id(0)].g;
}

__kernel void one_of_four(__global const Quad *in, __global float *out) {
    out[get_global_id(0)] = in[get_global_id(0)].x; // want: array-of-structs
}

typedef struct { float scale; char codes[60]; } Quantized;
__kernel void a_loop_uses_the_rest(__global const Quantized *in, __global float *out) {
    float sum = in[get_global_id(0)].scale;
    for (int k = 0; k < 60; k++) sum += in[get_global_id(0)].codes[k];
    out[get_global_id(0)] = sum;
}
