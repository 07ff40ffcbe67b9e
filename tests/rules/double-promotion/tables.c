double cos(double);

void set_up(float *window, float step, int n) {
    for (int i = 0; i < n; i++)
        window[i] = cos(i * step);
}

void applied(float *signal, float step, int n) {
    for (int i = 0; i < n; i++)
        signal[i] = cos(signal[i] * step); // want: double-promotion
}
