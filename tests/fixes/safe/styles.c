#define N 700
static double a[N][N], b[N][N], c[N][N], sum[N];

void allman(void)
{
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
        {
            double s = 0;
            for (int k = 0; k < N; k++)
            {
                s += a[i][k] * b[k][j];
            }
            c[i][j] = s;
        }
}

void
gnu (void)
{
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      {
	double s = 0;
	for (int k = 0; k < N; k++)
	  s += (a[i][k]
		* b[k][j]);
	c[i][j] = s / 2;
      }
}

void whitesmiths(void)
    {
    for (int j = 0; j < N; j++)
        {
        sum[j] = 0;
        for (int i = 0; i < N; i++)
            {
            sum[j] += a[i][j];
            }
        }
    }

void tabs(int wanted)
{
	if (wanted) // or else nothing
		for (int j = 0; j < N; j++){
			sum[j] = 0;
			for (int i = 0; i < N; i++)
				sum[j] += a[i][j] *
				          b[i][j];
		}
	else
		sum[0] = 0;
}

void one_line(void)
{
  for (int j = 0; j < N; j++) { double s = 0; for (int i = 0; i < N; i++) s += a[i][j]; sum[j] = s; }
}

void labelled_loops(void)
{
    /* Halve it all. */
    for (int j = 0; j < N; j++) { // each column
        for (int i = 0; i < N; i++) { // each row
            a[i][j] /= 2; // exactly
        } /* rows */
    } /* columns */
}

void comments_everywhere(void)
{
    // Column sums, für später.
    for (int j = 0; j < N; j++) { // each column
        /* Start from nothing,
         * as sums do. */
        double s = 0; // so far

        // Walk down.
        for (int i = 0; i < N; i++) /* each row */
            // One more.
            s += a[i][j]; // in order

        // Hand it over.
        sum[j] = s; /* done */
        // Nothing else.
    } // columns
}

void in_a_case(int mode)
{
    switch (mode) {
    case 1:
        for (int j = 0; j < N; j++) {
            sum[j] = 0;
            for (int i = 0; i < N; i++)
                sum[j] += a[i][j];
        }
        break;
    }
}

void counter_declared_between(void)
{
    sum[0] = 1;
    for (int j = 0; j < N; j++) {
        int i, twice = 2 * j;
        for (i = 0; i < N; i++)
            a[i][j] = twice;
    }
}
