// Exponentially weighted volatility of each asset, and the number of assets above a limit.
__kernel void volatility(__global const float *returns, __global float *vol,
                         __global int *breaches, int assets, int days, float half_life,
                         float limit)
{
    int a = get_global_id(0);
    if (a >= assets)
        return;
    float decay = pow(0.5f, 1.0f / half_life);
    float variance = 0.0f, weight = 0.0f;
    #pragma unroll 8
    for (int d = 0; d < days; d++) {
        float r = returns[d * assets + a];
        variance = decay * variance + r * r;
        weight = decay * weight + 1.0f;
    }
    float annual = sqrt(252.0f * variance / weight);
    vol[a] = annual;
    if (annual > limit)
        atomic_inc(breaches);
}
