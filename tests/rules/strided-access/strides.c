#include <stdint.h>
#include <stdio.h>

void every_eighth(float *restrict out, const float *restrict in, int n)
{
    for (int i = 0; i < n; i++)
        out[i] = in[8 * i]; // want: note strided-access "moves by 8 elements" "4 of every 32 bytes"
}

void diagonal(double *a, int n)
{
    for (int i = 0; i < n; i++)
        a[i * n + i] += 1; // want: strided-access "`n + 1` elements" "8 or more"
}

void transpose(float *restrict out, const float *restrict in, int n)
{
    for (int i = 0; i < n; i++) // want: loop-tiling
        for (int j = 0; j < n; j++)
            out[j * n + i] = in[i * n + j];
}

void tiled_transpose(float *restrict out, const float *restrict in, int n)
{
    for (int top = 0; top < n; top += 32)
        for (int left = 0; left < n; left += 32)
            for (int i = top; i < top + 32; i++)
                for (int j = left; j < left + 32; j++)
                    out[j * n + i] = in[i * n + j];
}

void whole_records(float *restrict out, const float *restrict in, int n)
{
    for (int i = 0; i < n; i++)
        for (int c = 0; c < 8; c++)
            out[i] += in[8 * i + c];
}

void one_channel(uint8_t *pixels, int n)
{
    for (int i = 0; i < n; i++)
        pixels[4 * i + 3] = 255;
}

float small[32][32];
void fits_the_cache(int column)
{
    for (int i = 0; i < 32; i++)
        small[i][column] = 0;
}

void prints(const float *a, int n)
{
    for (int i = 0; i < n; i++)
        printf("%f\n", a[100 * i]);
}

void either_way(char *p, int n, int back)
{
    const int step = back ? -1 : 1;
    for (int i = 0; i < n; i++)
        p[i * step] = 0;
}

void fixed_by_interchange(float *a, int n)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            a[j * n + i] = 0;
}

void the_callers_stride(float *x, int n, int increment)
{
    for (int i = 0; i < n; i++)
        x[i * increment] = 0;
}

struct channel { int state[1000]; };
struct codec { struct channel channels[2]; };
void two_at_most(struct codec *codec, int n)
{
    for (int i = 0; i < n; i++)
        codec->channels[i].state[0] = 0;
}

void one_finding_a_stride(float *restrict a, const float *restrict b, int n)
{
    for (int i = 0; i < n; i++)
        a[16 * i] =
            b[16 * i]; // want: strided-access
}

void named_by_a_variable(float *a, const int *edge, int n)
{
    const int area = (edge[1] - edge[0]) * (edge[3] - edge[2]);
    for (int i = 0; i < n; i++)
        a[i * area] = 0; // want: strided-access "moves by `area` elements"
}

void names_decide_nothing(float *restrict out, const float *restrict in, int width, int height, int channels, int at)
{
    for (int c = 0; c < channels; c++)
        out[c] += in[c * width * height + at]; // want: strided-access
    for (int x = 0; x < width; x++)
        out[x] += in[x * channels + at]; // want: strided-access
}

float on_the_stack(int n, int column)
{
    float local[n][n];
    for (int i = 0; i < n; i++)
        local[i][column] = 1;
    return local[0][0];
}

void downward(float *a, int n, int column)
{
    for (int i = n - 1; i >= 0; i--)
        a[i * n + i] = 0; // want: strided-access "moves by `n + 1` elements"
}

void send(float);
struct entry { int key, rest[15]; };
int calls_and_searches(const float *a, const struct entry *entries, int n, int key)
{
    for (int i = 0; i < n; i++)
        send(a[32 * i]);
    for (int i = 0; i < n; i++)
        if (entries[i].key == key)
            return i;
    return -1;
}
