#define N 1000
float a[N], b[N], grid[N][N], scratch;
int counts[8];

void who_asserts_independence(void) {
#pragma acc parallel loop copy(a[0:N])
    for (int i = 1; i < N; i++)
        a[i] = a[i - 1] + 1; // want: error unsafe-parallel-loop "`#pragma acc parallel loop`" "writes `a[1]`"
#pragma acc kernels loop independent
    for (int i = 1; i < N; i++)
        a[i] = a[i - 1] + 1; // want: error unsafe-parallel-loop
#pragma acc parallel
    {
#pragma acc loop gang(static : 4)
        for (int i = 1; i < N; i++)
            a[i] = a[i - 1] + 1; // want: error unsafe-parallel-loop
    }
}

void who_does_not(void) {
#pragma acc kernels loop gang vector
    for (int i = 1; i < N; i++)
        a[i] = a[i - 1] + 1;
#pragma acc parallel loop seq
    for (int i = 1; i < N; i++)
        a[i] = a[i - 1] + 1;
#pragma acc parallel loop auto
    for (int i = 1; i < N; i++)
        a[i] = a[i - 1] + 1;
#pragma acc serial loop gang
    for (int i = 1; i < N; i++)
        a[i] = a[i - 1] + 1;
#pragma acc parallel loop gang num_gangs(1)
    for (int i = 1; i < N; i++)
        a[i] = a[i - 1] + 1;
#pragma acc parallel loop if(0)
    for (int i = 1; i < N; i++)
        a[i] = a[i - 1] + 1;
#pragma acc update self(a[0:N])
}

#pragma acc routine seq
void in_one_lane(float *x) {
#pragma acc loop
    for (int i = 1; i < N; i++)
        x[i] = x[i - 1] + 1;
}

#pragma acc routine vector
void across_lanes(float *x) {
#pragma acc loop vector
    for (int i = 1; i < N; i++)
        x[i] = x[i - 1] + 1; // want: error unsafe-parallel-loop
}

void nests(void) {
    int i, j;
#pragma acc parallel loop tile(8, 8)
    for (i = 0; i < N; i++)
        for (j = 1; j < N; j++)
            grid[i][j] += grid[i][j - 1]; // want: error unsafe-parallel-loop
#pragma acc parallel loop
    for (i = 0; i < N; i++)
        for (j = 1; j < N; j++)
            grid[i][j] += grid[i][j - 1];
}

void temporaries(float *work) {
    float t, row[4];
#pragma acc parallel loop
    for (int i = 0; i < N; i++) {
        t = a[i], scratch = b[i];
        b[i] = t * t + scratch;
    }
#pragma acc parallel loop copy(t)
    for (int i = 0; i < N; i++) {
        t = a[i]; // want: error unsafe-parallel-loop "private(t)"
        b[i] = t * t;
    }
#pragma acc parallel loop gang private(work[0:4])
    for (int i = 0; i < N; i++) {
        work[0] = a[i];
        b[i] = work[0] * work[0];
    }
#pragma acc parallel private(row)
    {
#pragma acc loop gang
        for (int i = 0; i < N; i++) {
            row[0] = a[i];
#pragma acc loop vector
            for (int j = 0; j < N; j++) {
                row[1] = grid[i][j]; // want: error unsafe-parallel-loop "one `row`"
                grid[i][j] = row[0] * row[1];
            }
        }
    }
}

float sums(void) {
    float s = 0;
#pragma acc parallel loop
    for (int i = 0; i < N; i++)
        s += a[i]; // want: warning unsafe-parallel-loop "infers the reduction" "add `reduction(+ : s)`"
#pragma acc parallel loop gang reduction(+ : s)
    for (int i = 0; i < N; i++) {
        float row = 0;
#pragma acc loop vector reduction(+ : row)
        for (int j = 0; j < N; j++)
            row += grid[i][j];
        s += row;
    }
#pragma acc parallel loop
    for (int i = 0; i < N; i++) {
#pragma acc atomic update
        counts[i % 8]++;
    }
#pragma acc parallel loop
    for (int i = 0; i < N; i++)
        counts[i % 8]++; // want: error unsafe-parallel-loop "reduction(+ : counts)"
    return s;
}
