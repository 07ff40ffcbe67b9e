// A chain of integer additions is as fast as the loop around it. One of floating-point numbers is not.
void offsets(int *restrict start, const int *restrict length, int n) {
    for (int i = 0, at = 0; i < n; i++) {
        start[i] = at;
        at += length[i];
    }
}

void smooth(float *restrict out, const float *restrict in, int n) {
    float level = 0;
    for (int i = 0; i < n; i++)
        out[i] = level = 0.9f * level + in[i]; // want: note loop-carried-dependence "`level`"
}
