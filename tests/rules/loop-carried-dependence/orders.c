void backward(float *restrict a, float *restrict b, const float *restrict c, int n)
{
    for (int i = 0; i < n - 1; i++) {
        a[i] *= c[i]; // want: warning loop-carried-dependence "overwrites what `a[i + 1]` read" "lines 5 and 4"
        b[i] += a[i + 1];
    }
}

void forward(float *restrict a, float *restrict b, const float *restrict c, int n)
{
    for (int i = 0; i < n - 1; i++) {
        b[i] += a[i + 1];
        a[i] *= c[i];
    }
}

void needs_an_earlier_load(float *restrict a, float *restrict b, int n)
{
    for (int i = 0; i < n - 1; i++) {
        a[i] = b[i] * 2; // want: note loop-carried-dependence "load `a[i + 1]` into a local"
        b[i] = a[i] + a[i + 1];
    }
}

void backward_but_far(float *restrict a, float *restrict b, int n)
{
    for (int i = 64; i < n; i++) {
        b[i] = a[i - 64];
        a[i] = i;
    }
}

void far_enough_for_a_vector(char *restrict a, char *restrict b, const char *restrict c, int n)
{
    for (int i = 8; i < n; i++) {
        a[i] = b[i - 8];
        b[i] = c[i];
    }
}

void a_step_between_the_statements(float *restrict a, float *restrict b, const float *restrict c, int n)
{
    for (int i = 1; i < n;) {
        a[i] = b[i]; // want: note loop-carried-dependence "move the store"
        i++;
        b[i] = c[i];
    }
}
