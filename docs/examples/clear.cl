__kernel void clear(__global float *g)
{
    g[get_global_id(0) * 512] = 0;
}
