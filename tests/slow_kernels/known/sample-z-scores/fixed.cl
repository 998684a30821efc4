// Standardises the 256 readings of each sample to zero mean and unit variance, clipping outliers.
#define READINGS 256

inline float group_sum(__local float *part, float value)
{
    int j = get_local_id(0);
    part[j] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int s = READINGS / 2; s > 0; s >>= 1) {
        if (j < s)
            part[j] += part[j + s];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    return part[0];
}

__kernel void z_scores(__global const float *data, __global float *z, float limit)
{
    __local float sums[READINGS], squares[READINGS];
    int j = get_global_id(0);
    int sample = get_global_id(1);
    __global const float *row = data + sample * READINGS;
    float mean = group_sum(sums, row[j]) / READINGS;
    float d = row[j] - mean;
    float spread = group_sum(squares, d * d);
    float score = (row[j] - mean) * rsqrt(spread / (READINGS - 1) + 1e-8f);
    z[sample * READINGS + j] = clamp(score, -limit, limit);
}
