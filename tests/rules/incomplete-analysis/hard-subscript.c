float table[16];

void scatter(void)
{
    for (int i = 0; i < 1000; i++)
        if (i % 3 != 0 && i % 5 != 1 && i % 7 != 2 && i % 11 != 3 && i % 13 != 4)
            table[i / 17 + i / 19] = 0; // want: note incomplete-analysis "too complex to hold against the size"
}

void fits(void)
{
    for (int i = 0; i < 100; i++)
        if (i % 3 != 0 && i % 5 != 1 && i % 7 != 2 && i % 11 != 3 && i % 13 != 4)
            table[i / 17 + i / 19] = 0;
}
