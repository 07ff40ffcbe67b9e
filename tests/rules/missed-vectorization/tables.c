float cosf(float);

void set_up(float *restrict window, float step, int n) {
    for (int i = 0; i < n; i++)
        window[i] = cosf(i * step);
}

void applied(float *restrict signal, float step, int n) {
    for (int i = 0; i < n; i++) // want: missed-vectorization
        signal[i] *= cosf(i * step);
}
