// Inductions and trip counts come from the data flow, not from the header of a `for`.
#include <stddef.h>
#include <stdint.h>

#define AT(i, j) ((i) * n + (j))

static int cell(int row, int column, int width) { return row * width + column; }

void stepped_in_the_body(float *a, int n)
{
    for (int i = 0; i < n; i++) { // want: loop trip_count="(n + 1) / 2" ; no dependence
        a[i] = 0; // want: access pattern=constant stride=2 stride_bytes=8
        i++;
    }
}

void walks(float *restrict to, const float *restrict from, size_t n)
{
    while (n--) // want: loop trip_count=n vectorizable=yes ; no dependence
        *to++ = *from++; // want: access variable=to mode=write pattern=unit stride=1 ; access variable=from pattern=unit
}

void second_counter(float *a, int n)
{
    int k = 5;
    for (int i = 0; i < n; i++, k += 3) // want: no dependence ; no reduction
        a[k] = i; // want: access stride=3
}

void through_macro_and_helper(float *a, float *b, int n)
{
    for (int i = 0; i < n; i++) {
        a[AT(i, 0)] = 0; // want: access text="a[AT(i, 0)]" stride=n stride_bytes="4 * n"
        b[cell(i, 2, n + 1)] = 0; // want: access stride="n + 1"
    }
}

int sometimes(float *restrict kept, const float *restrict x, int n)
{
    int k = 0;
    for (int i = 0; i < n; i++) // want: dependence kind=RAW variable=k ; loop vectorizable=no
        if (x[i] > 0)
            kept[k++] = x[i]; // want: access variable=kept pattern=irregular masked=true
    return k;
}

void on_every_path(float *restrict a, const float *restrict x, int n)
{
    int k = 0;
    for (int i = 0; i < n; i++) { // want: no dependence ; loop vectorizable=yes
        if (x[i] > 0)
            a[k++] = 1; // want: access variable=a pattern=unit
        else {
            k++;
            continue;
        }
    }
}

void downward(float *a, int n, int step)
{
    for (int i = n - 1; i > 0; i--) // want: loop trip_count="n - 1" ; dependence kind=WAR distance=1 certainty=proven
        a[i] = a[i - 1]; // want: access mode=write pattern=unit stride=-1
    for (int i = 0; i < n; i += step) // want: loop vectorizable=with-checks ; no dependence certainty=proven
        a[i] += 1; // want: access pattern=constant stride=step
}

void at_least_once(float *a, int n)
{
    int i = 0;
    do // want: loop trip_count=n
        a[i] = 0; // want: access pattern=unit masked=false
    while (++i < n);
    for (int j = 5; j < 5; j++) // want: loop trip_count=0 ; no dependence
        a[j + 1] = a[j];
    for (int j = 0; j < 1; j++) // want: loop trip_count=1 ; no dependence certainty=proven
        a[j + 1] = a[j];
}

void on_through_the_rows(uint8_t *restrict pixel, int height)
{
    for (int y = 0; y < height; y++) // want: no dependence
        for (int x = 0; x < 640; x++)
            *pixel++ = 0; // want: access pattern=unit
}

void up_to_a_pointer(float *p, float *end, int n)
{
    for (float *q = p; q != p + n; q++) // want: loop trip_count=n vectorizable=yes
        *q = 0;
    for (; p < end; p += 2) // want: loop vectorizable=yes ; no dependence
        p[1] = p[0];
}

int row;
void global_counter(float *a)
{
    for (row = 0; row < 100; row++) // want: loop trip_count=100 vectorizable=yes ; no dependence
        a[row] = 1; // want: access pattern=unit
}

struct writer { float *out; long at; };
void counter_in_a_struct(struct writer *w, int n)
{
    for (int i = 0; i < n; i++) // want: loop vectorizable=yes
        w->out[w->at++] = 0; // want: access text="w->out[w->at++]" pattern=unit
}

static void advance(int *at) { *at += 2; }
void address_taken(float *a, int n)
{
    int at = 0;
    for (int i = 0; i < n; i++) { // want: loop vectorizable=yes ; no dependence certainty=proven
        a[at] = 0; // want: access variable=a stride=2
        advance(&at);
    }
}

void hand_over(int *at);
void address_escapes(float *a, int n)
{
    int at = 0;
    for (int i = 0; i < n; i++) {
        a[at] = 0; // want: access variable=a pattern=unknown
        hand_over(&at);
    }
}

void counter_moved_in_the_test(float *a, size_t n)
{
    for (size_t i = n; i-- > 1;)
        for (size_t j = 0; j < n; j++)
            a[j * i] = 0; // want: access stride=i
}

void grow(struct writer *w);
void pointer_that_a_call_may_change(struct writer *w, int n)
{
    for (int i = 0; i < n; i++) {
        grow(w);
        w->out[i] = 0; // want: access text="w->out[i]" pattern=gather ; access text="w->out" pattern=uniform
    }
}

void named_as_written(int *a, const int *next, int at, int back)
{
    int length = 0;
    for (; at; at = next[at])
        length++;
    while (length > 0) // want: loop trip_count=length
        a[--length] = 0;
    for (int i = 0; i < 100; i++)
        a[i * (back < 0 ? -1 : 2)] = 0; // want: access stride="back < 0 ? -1 : 2"
}

void set_back_each_time(float *restrict to, const float *from, int first, int n)
{
    int at = first;
    for (int row = 0; row < n; row++) {
        to[row] = from[at + row]; // want: access variable=from pattern=unit
        at = first;
    }
}

void a_count_that_c_rounds_right(float *a, int i)
{
    for (; i + 8 <= 1000; i += 8) // want: loop trip_count="(1000 - i) / 8"
        a[i] = 0;
}

void an_inner_loop_takes_the_counter_over(int *a, int h, int n)
{
    for (int y = 0; y < h; y++) {
        if (y < n)
            continue;
        do // want: loop trip_count="h - y"
            a[y] = 0;
        while (++y < h);
        break;
    }
}
