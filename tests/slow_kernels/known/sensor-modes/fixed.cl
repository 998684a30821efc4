// Most frequent level of each sensor over a run of readings, and how often it occurs.
#define LEVELS 64

__kernel void modes(__global const uchar *readings, __global int2 *result, int sensors,
                    int samples)
{
    __local int counts[LEVELS][128];
    int lid = get_local_id(0);
    int s = get_global_id(0);
    if (s >= sensors)
        return;
    for (int b = 0; b < LEVELS; b++)
        counts[b][lid] = 0;
    #pragma unroll 8
    for (int t = 0; t < samples; t++) {
        int level = readings[t * sensors + s] >> 2;
        counts[level][lid]++;
    }
    int2 best = (int2)(0, 0);
    for (int b = 0; b < LEVELS; b++) {
        int seen = counts[b][lid];
        if (seen > best.y)
            best = (int2)(b, seen);
    }
    result[s] = best;
}
