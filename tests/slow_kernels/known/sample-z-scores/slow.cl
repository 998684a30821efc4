// Standardises the 256 readings of each sample to zero mean and unit variance, clipping outliers.
#define READINGS 256

inline float mean_of(__global const float *row)
{
    float sum = 0.0f;
    for (int k = 0; k < READINGS; k++)
        sum += row[k];
    return sum / READINGS;
}

__kernel void z_scores(__global const float *data, __global float *z, float limit)
{
    int j = get_global_id(0);
    int sample = get_global_id(1);
    __global const float *row = data + sample * READINGS;
    float mean = mean_of(row);
    float spread = 0.0f;
    for (int k = 0; k < READINGS; k++) {
        float d = row[k] - mean;
        spread += d * d;
    }
    float score = (row[j] - mean) * rsqrt(spread / (READINGS - 1) + 1e-8f);
    z[sample * READINGS + j] = clamp(score, -limit, limit);
}
