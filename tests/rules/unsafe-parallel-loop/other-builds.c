// The project's own macro says whether there are threads, and the text for threads sets the copy.
void running_mass(const double *mass, double *out, int n, int heavy) {
    double total = 1;
#pragma omp parallel for private(total)
    for (int i = 0; i < n; i++) {
#ifdef WITH_THREADS
        total = 1;
        for (int j = 0; j <= i && j < heavy; j++) total += mass[j];
#endif
        out[i] = total; // want: note unsafe-parallel-loop "unless threads run the other side of `#ifdef WITH_THREADS`"
    }
}
