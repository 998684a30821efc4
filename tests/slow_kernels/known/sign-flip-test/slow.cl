// Null distribution of a paired test: the mean difference under random changes of sign.
inline uint lehmer(uint state, uint multiplier, ulong modulus)
{
    return (uint)((ulong)state * multiplier % modulus);
}

__kernel void flip_test(__constant float *differences, __global const uint *seeds,
                        __global float *statistic, int trials, int pairs, uint multiplier,
                        ulong modulus)
{
    int i = get_global_id(0);
    if (i >= trials)
        return;
    uint state = seeds[i];
    uint middle = (uint)(modulus >> 1);
    float sum = 0.0f;
    for (int k = 0; k < pairs; k++) {
        state = lehmer(state, multiplier, modulus);
        sum += state > middle ? differences[k] : -differences[k];
    }
    statistic[i] = sum / pairs;
}
