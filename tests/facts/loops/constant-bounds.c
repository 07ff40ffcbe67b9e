// A dependence needs both of its iterations inside the loop, and both of its subscripts inside their dimension.
double grid[20][20];

void next_row(int row)
{
    for (int j = 0; j < 20; j++) // want: no dependence ; loop trip_count=20 vectorizable=yes max_safe_length=null
        grid[row][j] += grid[row + 1][j];
}

void next_row_up_to(int row, int n)
{
    for (int j = 0; j < n; j++) // want: no dependence
        grid[row][j] += grid[row + 1][j];
}

void just_too_far(float *a)
{
    for (int i = 0; i < 8; i++) // want: no dependence
        a[i + 8] = a[i];
    for (int i = 0; i < 9; i++) // want: dependence kind=RAW certainty=proven distance=8
        a[i + 8] = a[i];
}

void steps_out_of_its_row(void)
{
    for (int i = 1; i < 20; i++) // want: dependence kind=RAW certainty=proven distance=1
        for (int j = 0; j < 20; j++)
            grid[i][j] = grid[i][j - 1];
}

struct shapes { float first[4], second[4]; };
void neighbouring_members(struct shapes *s, int n)
{
    for (int k = 0; k < n; k++) { // want: no dependence
        s->first[k] = k;
        s->second[k] = -k;
    }
}

void a_shift_only_shortens(char (*restrict to)[8], int half) {
    for (int y = 0; y < (8 >> half); y++) { // want: no dependence
        to[0][y] = 1;
        ((char *)to)[y + 8] = 2;
    }
}
