// Names and values that are not what they seem. No loop here may be called independent.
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
    __builtin_printf("a%n", &count);
    for (int i = 0; i < 1000; i++) // want: loop vectorizable=with-checks
        a[i + count] = a[i];
}
