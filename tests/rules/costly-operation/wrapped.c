#define ARRAYS int n, float *restrict a, const float *restrict b

void ring(ARRAYS, int offset, int length) {
    for (int i = 0; i < n; i++)
        a[i] += b[(offset + i) % length]; // want: warning costly-operation "split the range where it wraps"
}

void masked_backward(ARRAYS, unsigned head) {
    for (int i = 0; i < n; i++)
        a[i] += b[(head - i) & 1023]; // want: costly-operation "`(head - i) & 1023`"
}

void short_period(ARRAYS, int offset) {
    for (int i = 0; i < n; i++)
        a[i] += b[(offset + i) % 3];
}
