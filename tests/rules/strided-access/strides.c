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
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            out[j * n + i] = in[i * n + j]; // want: strided-access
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

void cured_by_interchange(float *a, int n)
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
