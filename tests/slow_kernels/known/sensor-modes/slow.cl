// Most frequent level of each sensor over a run of readings, and how often it occurs.
#define LEVELS 64

__kernel void modes(__global const uchar *readings, __global int2 *result, int sensors,
                    int samples)
{
    int s = get_global_id(0);
    if (s >= sensors)
        return;
    int counts[LEVELS];
    for (int b = 0; b < LEVELS; b++)
        counts[b] = 0;
    #pragma unroll 8
    for (int t = 0; t < samples; t++) {
        int level = readings[t * sensors + s] >> 2;
        counts[level]++;
    }
    int2 best = (int2)(0, 0);
    for (int b = 0; b < LEVELS; b++) {
        int seen = counts[b];
        if (seen > best.y)
            best = (int2)(b, seen);
    }
    result[s] = best;
}
