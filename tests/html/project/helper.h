static float fourth(const float *b, int i) { return b[4 * i]; }
static float before(const float *a, int i) { return a[i - 1]; }
