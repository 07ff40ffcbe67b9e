#include <ctype.h>
#include <stdio.h>
#include <string.h>

void shout(char *s) {
    for (size_t i = 0; i < strlen(s); i++) // want: warning loop-invariant "scans its string again"
        s[i] = toupper(s[i]);
}

void copied(char *to, const char *from) {
    size_t i = 0;
    while (i < strlen(from)) { // want: warning loop-invariant "`to[i]` could change it"
        to[i] = from[i] ^ 1;
        i++;
    }
}

void by_mode(float *v, int n, const char *mode) {
    for (int i = 0; i < n; i++)
        v[i] = strcmp(mode, "negate") ? v[i] : -v[i]; // want: loop-invariant
}

// With no store, compilers hoist it.
int spaces(const char *s) {
    int found = 0;
    for (size_t i = 0; i < strlen(s); i++)
        found += s[i] == ' ';
    return found;
}

// The length is meant to change.
void shortened(char *s, char *t) {
    for (size_t i = 0; i < strlen(s); i++)
        if (s[i] == '#')
            s[i] = 0;
    for (size_t i = 0; i < strlen(s); i++)
        if (s[i] == ' ')
            memmove(s + i, s + i + 1, 9);
    while (strlen(t) < 80)
        strcat(t, " ");
}

// The output takes the time.
void printed(const char *s) {
    for (size_t i = 0; i < strlen(s); i++)
        printf("%d\n", s[i]);
}

struct image {
    int width, height;
    unsigned char *pixels;
    float gain;
};

void invert(struct image *im) {
    for (int y = 0; y < im->height; y++)
        for (int x = 0; x < im->width; x++)
            im->pixels[y * im->width + x] = 255 - im->pixels[y * im->width + x]; // want: warning loop-invariant "is loaded again"
}

// A compiler tests for this overlap at run time.
void scale(float *v, int n, const struct image *im) {
    for (int i = 0; i < n; i++)
        v[i] *= im->gain;
}

static unsigned char *own;

void no_pointer_leads_there(int n) {
    for (int i = 0; i < n; i++)
        own[i] += 1;
}

struct table {
    float **rows, *block;
};

// This is set-up.
void linked(struct table *t, int m, int n) {
    for (int i = 0; i < m; i++)
        t->rows[i] = t->block + i * n;
}
