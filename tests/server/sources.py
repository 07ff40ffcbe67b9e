COLUMNS = """\
void brighten(float *image, int width, int height) {
    for (int x = 0; x < width; x++)
        /* 😀 é */ for (int y = 0; y < height; y++)
            image[y * width + x] += 1;
}
"""

PREFIX_SUM = """\
void prefix(float *a, int n) {
    for (int i = 1; i < n; i++)
        a[i] = a[i - 1] * 2;
}
"""

STEPPED = """\
#include "step.h"
void shift(float *a, int n) {
    for (int i = 0; i < n; i++)
        a[i + STEP] = a[i] * 2;
}
"""

KERNEL = """\
__kernel void transpose(__global const float *in, __global float *out, int n) {
    __local float tile[32][32];
    int x = get_local_id(0);
    int twice = n * 2;
    tile[x][0] = in[get_global_id(0) * 8];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (x < twice)
        out[get_global_id(0)] = tile[0][0];
}
"""


def codes(diagnostics):
    return sorted(each["code"] for each in diagnostics)


def at(text, word):
    """The position of a word in a line of ASCII."""
    before = text[: text.index(word)].split("\n")
    return {"line": len(before) - 1, "character": len(before[-1])}
