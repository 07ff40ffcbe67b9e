__kernel void pasted(__global float *m, int w) { int x = get_global_id(0); m[x * 64] = w; } // want: uncoalesced-access
