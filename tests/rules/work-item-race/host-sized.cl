__kernel void first_of_tile(__global int *g) { // launch: none
    __local int s[N];
    s[get_local_id(0)] = g[get_global_id(0)];
    g[get_global_id(0)] = s[0]; // want: error work-item-race
}
