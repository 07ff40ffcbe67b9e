// Jumps mask what follows them, and a dependence is proven if it happens whenever the loop runs long enough.
#include <setjmp.h>

void skips(float *restrict a, const float *restrict x, int n)
{
    for (int i = 0; i < n; i++) { // want: loop vectorizable=yes trip_count=n
        if (x[i] < 0) // want: access masked=false
            continue;
        a[i] = 1; // want: access masked=true pattern=unit
    }
}

void leaves(float *restrict a, const float *restrict x, int n)
{
    for (int i = 0; i < n; i++) { // want: loop vectorizable=no trip_count=null ; dependence kind=RAW certainty=proven
        if (x[i] < 0)
            break;
        a[i + 1] = a[i];
    }
}

void only_the_exit(float *restrict a, const float *restrict x, int n)
{
    for (int i = 0; i < n && x[i] > 0; i++) // want: loop vectorizable=unknown ; no dependence
        a[i] = 1;
    for (int i = 0; i < n; i++) { // want: no dependence certainty=proven
        if (i == 2)
            break;
        a[i + 4] = a[i];
    }
}

void leaves_by_count(float *a, int n)
{
    for (int i = 0;; i++) { // want: loop trip_count=n vectorizable=yes
        if (i >= n)
            break;
        a[i] = 0;
    }
}

int short_circuit(const int *a, const int *b, int n)
{
    int count = 0;
    for (int i = 0; i < n; i++) // want: reduction variable=count operator=+
        count += a[i] && b[i]; // want: access variable=a masked=false ; access variable=b masked=true
    return count;
}

void affine_guards(float *a, int n, int flag)
{
    for (int i = 0; i < n; i++) // want: no dependence
        if (i % 2 == 0)
            a[i] = a[i + 1];
    for (int i = 0; i < n; i++) // want: no dependence
        if (i == 3)
            a[0] += 1;
    for (int i = 0; i < n; i++) // want: dependence kind=RAW certainty=possible ; no dependence certainty=proven
        if (flag)
            a[i + 1] = a[i];
    if (flag > 2)
        for (int i = 0; i < n; i++) // want: dependence kind=RAW certainty=proven ; loop vectorizable=no
            a[i + 1] = a[i];
}

void falls_through(float *a, int n)
{
    for (int i = 0; i < n; i++) // want: dependence kind=RAW certainty=proven distance=4
        switch (i & 3) {
        case 0:
            a[i] = 0;
        case 1:
            a[i + 4] += a[i];
            break;
        default:;
        }
}

void jumps_forward(float *restrict a, const float *restrict x, int n)
{
    for (int i = 0; i < n; i++) { // want: no dependence ; loop vectorizable=yes
        if (x[i] < 0)
            goto next;
        a[i] = 1; // want: access masked=true
    next:
        a[i] += 2; // want: access masked=false
    }
}

void jumps_back(float *a, int n)
{
    for (int i = 0; i < n; i++) { // want: dependence variable=a kind=WAW
        int k = i;
    again:
        a[k] = 0;
        if (++k < i + 3)
            goto again;
    }
}

void duff(char *to, const char *from, int count)
{
    int n = (count + 1) / 2;
    switch (count % 2) {
    case 0:
        do { // want: loop vectorizable=unknown trip_count=null ; dependence certainty=possible
            *to++ = *from++; // want: access variable=to pattern=unknown
        case 1:
            *to++ = *from++;
        } while (--n > 0);
    }
}

void jumps_into_a_branch(float *a, int n, int flag)
{
    if (flag)
        goto inside;
    if (n > 100) {
    inside:
        for (int i = 0; i < n; i++) // want: dependence kind=RAW variable=a ; loop vectorizable=no
            a[i + 1] = a[i];
    }
}

void dead(float *a, int n)
{
    do { // want: no loop
        a[0] = 0;
    } while (0);
    if (0)
        for (int i = 0; i < n; i++) // want: loop site=dead.1 depth=1
            a[i] = 0; // want: access pattern=unit
    for (int i = 0; i < n; i++) // want: loop site=dead.2
        a[i] = sizeof a[i++]; // want: access pattern=unit ; no access mode=read
}

jmp_buf again;
void risky(void);
void comes_back(float *a, int n)
{
    for (int i = 0; i < n; i++) { // want: loop vectorizable=unknown ; dependence variable=null
        if (setjmp(again))
            a[i] = 0;
        risky();
    }
}

// Each of the two pointers can be put in terms of a choice that holds the other.
void reverses_a_word(const char **cursor, char *out, int margin)
{
    const char *first = *cursor, *mark = 0, *at, *last;
    first += margin;
    at = first;
    if (*at != '!') {
        margin++;
    } else {
        mark = ++at;
        if (!*at)
            goto found;
        while (*at == ' ')
            at++;
        first = at;
    }
    if (*at == '-' && !mark)
        mark = ++at;
found:
    last = at;
    *cursor = at;
    while (last > first) // want: loop trip_count=null
        *out++ = *--last;
}
