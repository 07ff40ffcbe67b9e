// The host defines T, and `mad` has no overload for the whole number that first stands in for it.
__kernel void scale(__global T *v, T factor) {
    int i = get_global_id(0);
    v[i] = mad(v[i], factor, v[i]);
}
