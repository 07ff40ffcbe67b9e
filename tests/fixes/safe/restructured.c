#define MAX(a, b) ((a) > (b) ? (a) : (b))

void joined(int n, float *restrict w, float *restrict v, const float *restrict g, int step) {
    // momentum
    for (int i = 0; i < n; i++) {
        float t = v[i] - g[i];
        v[i] = t;
    }
    const float rate = 1.0f / step;
    // descent
    for (int k = 0; k < n; k++) {
        float t = rate * (v[k] + g[k]);
        w[k] -= t; /* in place */
    }
}

void joined_nests(int w, int h, double *restrict a, double *restrict b)
{
	int x, y, i;

	for (y = 0; y < h; y++)
		for (x = 0; x < w; x++)
			a[y * w + x] += b[y * w + x];
	for (y = 0; y < h; y++)
		for (i = 0; i < w; i++)
			b[y * w + i] -= a[y * w + i];
}

void peeled(int w, int h, float *out, const float *in) {
    for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++) { // a row
            if (x == w - 1 || y == 0) {
                out[y * w + x] = 0; // insulated
                continue;
            }
            out[y * w + x] = in[y * w + MAX(x - 1, 0)] + in[y * w + (x + 1) % w];
        }
}

void peeled_by_a_radius(int n, int r, float *out, const float *in) {
    for (int i = 0; i < n; i++)
        out[i] = in[MAX(i - r, 0)] + (i + r < n ? in[i + r] : 0);
}

void unwrapped(int n, int offset, int length, float *out, const float *ring) {
    for (int i = 0; i < n; i++) {
        int position = offset + i;
        out[i] += ring[position % length]; // the echo
    }
}

void distributed(int n, float *restrict a, const float *restrict b, float *restrict c) {
    for (int i = 1; i < n; i++) {
        // the force
        float t = b[i] + 1;
        c[i] = 1 / t + 2 / (t + 1) + 3 / (t + 2) + 4 / (t + 3);
        a[i] = a[i - 1] + c[i]; // its running sum
    }
}
