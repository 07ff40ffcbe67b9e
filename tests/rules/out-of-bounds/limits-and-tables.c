// What constants, tables and stored pointers show of a subscript's range.
#include <stdlib.h>

int table[32];
float m[8][4];
static const int none[4] = {0}, some[4] = {0, 0, 1, 2};

void tested(int n) {
    for (int i = 0; i < n && i <= 32; i++)
        table[i] = 0; // want: warning out-of-bounds "as far as the test"
    for (int i = 0; i < n && i < 32; i++)
        table[i] = 0;
    if (n > 32)
        return;
    for (int i = 0; i <= n; i++)
        table[i] = 0; // want: warning out-of-bounds "as far as the test"
    for (int i = 0; i < n; i++)
        table[i] = 0;
}

void switched_off(void) {
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < none[i]; j++)
            table[j + 32] = 0;
    if (some[1])
        for (int i = 0; i < 40; i++)
            table[i] = 0;
    if (some[2])
        for (int i = 0; i < 40; i++)
            table[i] = 0; // want: error out-of-bounds
}

void rows(int r, float (*p)[4]) {
    for (int i = 0; i < 8; i++)
        m[r][i] = 0; // want: note out-of-bounds "later rows"
    for (int i = 0; i < 8; i++)
        p[r][i] = 0; // want: note out-of-bounds "later rows"
    for (int i = 0; i <= 4; i++)
        m[r][i] = 0; // want: error out-of-bounds
    for (int y = 0; y < 4; y++)
        for (int x = 0; x < 8; x++)
            m[y][x] = 0; // want: error out-of-bounds
    for (int y = 0; y < 8; y += 2)
        for (int x = 0; x < 12; x++)
            m[y][x] = 0; // want: error out-of-bounds
}

struct vector {
    double *data;
};

void in_member(struct vector *v, int n) {
    v->data = malloc(n * sizeof(double));
    for (int i = 0; i <= n; i++)
        v->data[i] = 0; // want: error out-of-bounds
}
