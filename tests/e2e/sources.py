COLUMN_WALK = """\
#include <stdio.h>
void brighten(float *g, int n) {
    for (int x = 0; x < n; x++)
        for (int y = 0; y < n; y++)
            g[y * n + x] += 1;
}
"""
SCATTERED = "kernel void clear(global float *g) {\n    g[get_global_id(0) * 512] = 0;\n}\n"


def loop(name="f", array="bad", note=""):
    """Four lines. The probe rules speak of the third if the array's name starts with `bad`."""
    return f"void {name}(int *{array}, int n) {{\n    for (int i = 0; i < n; i++)\n        {array}[i] = 0;{note}\n}}\n"
