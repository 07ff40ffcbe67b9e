// What two versions of an unrolled loop leave over is too short to gain.
float after_either_version(const float *x, const float *end, int aligned, float *part) {
    if (aligned)
        for (; x + 4 <= end; x += 4)
            part[0] = x[0];
    else
        for (; x + 4 <= end; x += 4)
            part[1] = x[1];
    float sum = 0;
    while (x < end)
        sum += *x++;
    return sum;
}
