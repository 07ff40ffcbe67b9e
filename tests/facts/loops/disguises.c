// Names and values that are not what they seem.
float a[2000];
extern float twin[2000] __attribute__((alias("a")));
extern float relabelled[2000] __asm__("a");
__attribute__((weak)) const int replaceable = 0;

__attribute__((weak)) int hook(int i);
int hook(int i) { return i; }
static void tidy(int *i) { a[*i + 1] = a[*i]; }

void names(void)
{
    for (int i = 0; i < 1000; i++) // want: loop vectorizable=with-checks
        a[i + 1] = twin[i];
    for (int i = 0; i < 1000; i++) // want: loop vectorizable=with-checks
        a[i + 1] = relabelled[i];
    for (int i = 0; i < 1000; i++) // want: loop vectorizable=with-checks
        a[i + replaceable] = a[i];
    for (int i = 0; i < 1000; i++) // want: loop vectorizable=unknown
        a[hook(i)] += 1;
    for (int i = 0; i < 1000; i++) { // want: loop vectorizable=unknown
        int k __attribute__((cleanup(tidy))) = i;
        a[i] += 1;
    }
}

struct vector { float *restrict data, *restrict spare; };
struct __attribute__((may_alias)) word { int bits; };

void overlaps(struct vector *x, struct vector *y, struct word *words, float *reals)
{
    for (int i = 0; i < 1000; i++) // want: loop vectorizable=with-checks
        x->data[i + 1] = y->data[i];
    for (int i = 0; i < 1000; i++) // want: loop vectorizable=yes
        x->data[i + 1] = y->spare[i];
    for (int i = 0; i < 1000; i++) // want: loop vectorizable=with-checks
        words[i + 1].bits = reals[i];
}

float totals(const int *restrict v)
{
    struct { int most : 3; } narrow = {0};
    for (int i = 0; i < 1000; i++) // want: loop vectorizable=no
        if (v[i] > narrow.most) narrow.most = v[i];
    _Complex float z = 0;
    for (int i = 0; i < 1000; i++) { // want: loop vectorizable=no
        __real__ z += __imag__ z;
        __imag__ z += a[i];
    }
    return __real__ z + narrow.most;
}

void values(void)
{
    int offsets[3] = {[1] = 0, [1] = 1};
    for (int i = 0; i < 1000; i++) // want: loop vectorizable=with-checks
        a[i + offsets[1]] = a[i];
    for (int i = 0; i < 1000; i++) // want: loop vectorizable=with-checks
        _Generic(a[0], float: a[i + 1], default: a[i]) = a[i];
    struct { unsigned low : 1; } bits;
    int kept = (bits.low = 2), count = 0;
    for (int i = 0; i < 1000; i++) // want: loop vectorizable=with-checks
        a[i + 2 - kept] = a[i];
    int shift = 1;
#pragma omp parallel private(shift)
    shift = 0;
    for (int i = 0; i < 1000; i++) // want: loop vectorizable=with-checks
        a[i + shift] = a[i];
    __builtin_printf("a%n", &count);
    for (int i = 0; i < 1000; i++) // want: loop vectorizable=with-checks
        a[i + count] = a[i];
}
