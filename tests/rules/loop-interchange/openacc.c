// On a GPU the `j` loop runs across the lanes, where it already walks along the rows.
void columns(float m[restrict 1024][1024]) {
#pragma acc parallel loop gang vector
    for (int j = 0; j < 1024; j++)
#pragma acc loop seq
        for (int i = 1; i < 1024; i++)
            m[i][j] += m[i - 1][j];
#pragma acc kernels
    for (int j = 0; j < 1024; j++)
        for (int i = 1; i < 1024; i++)
            m[i][j] += m[i - 1][j];
}

void data_region_on_the_host(float m[restrict 1024][1024]) {
#pragma acc data copy(m[0:1024])
    {
        for (int j = 0; j < 1024; j++)
            for (int i = 1; i < 1024; i++) // want: loop-interchange
                m[i][j] += m[i - 1][j];
    }
}
