#define N 1024
float a[N][N], b[N][N], v[N];

void rows_across_lanes(void) {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            a[i][j] *= 2; // want: warning uncoalesced-access "1024 elements apart" "the `j` loop" "`collapse`"
#pragma acc parallel loop gang
    for (int j = 0; j < N; j++)
#pragma acc loop vector
        for (int i = 0; i < N; i++)
            a[i][j] *= 2; // want: warning uncoalesced-access "swap the two loops"
}

void flattened(float *x, int n) {
#pragma acc parallel loop collapse(2)
    for (int j = 0; j < n; j++)
        for (int i = 0; i < n; i++)
            x[i * n + j] = 0; // want: warning uncoalesced-access "`n` elements apart"
}

void transpose(void) {
#pragma acc parallel loop collapse(2)
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            a[i][j] = b[j][i]; // want: note uncoalesced-access "lay `b` out"
}

void columns_across_lanes(void) {
#pragma acc parallel loop gang vector
    for (int j = 0; j < N; j++)
#pragma acc loop seq
        for (int i = 1; i < N; i++)
            a[i][j] += a[i - 1][j];
#pragma omp target teams distribute
    for (int i = 0; i < N; i++)
#pragma omp parallel for
        for (int j = 0; j < N; j++)
            a[i][j] *= v[i];
}

void the_compiler_chooses(void) {
#pragma acc parallel loop
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            a[i][j] *= 2;
#pragma acc kernels
    for (int j = 0; j < N; j++)
        for (int i = 0; i < N; i++)
            a[i][j] *= 2;
}

void on_the_host(void) {
#pragma omp parallel for
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            a[i][j] *= 2;
}
