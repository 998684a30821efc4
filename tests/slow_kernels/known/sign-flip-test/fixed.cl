// Null distribution of a paired test: the mean difference under random changes of sign.
inline uint lehmer(uint state, uint multiplier)
{
    uint low = state * multiplier, high = mul_hi(state, multiplier);
    uint folded = (low & 0x7fffffffu) + (high << 1 | low >> 31);
    return min(folded, folded - 0x7fffffffu);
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
        state = lehmer(state, multiplier);
        sum += state > middle ? differences[k] : -differences[k];
    }
    statistic[i] = sum / pairs;
}
