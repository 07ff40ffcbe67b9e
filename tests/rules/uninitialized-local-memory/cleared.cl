// An atomic `and` with zero sets its object, whatever that held.
kernel void cleared(global int *out) {
    local int count, mask;
    if (get_local_id(0) == 0) {
        atomic_and(&count, 0);
        atomic_and(&mask, 1); // want: error uninitialized-local-memory
        out[get_group_id(0)] = count + mask;
    }
}
