// Profit of four trading strategies on each simulated price scenario.
inline float move(uint *seed, float vol)
{
    *seed = *seed * 1664525u + 1013904223u;
    return vol * (as_float(0x40000000u | (*seed >> 9)) - 3.0f);
}

__kernel void backtest(__global const uint *seeds, __global float *profit, int n, int days,
                       float vol)
{
    int scenario = get_group_id(0) / 4 * get_local_size(0) + get_local_id(0);
    int strategy = get_group_id(0) % 4;
    if (scenario >= n)
        return;
    uint seed = seeds[scenario];
    float wealth = 1.0f, signal = 0.0f;
    if (strategy == 0) {
        for (int d = 0; d < days; d++) {
            float r = move(&seed, vol);
            wealth += wealth * r * clamp(signal * 40.0f, -1.0f, 1.0f);
            signal = 0.9f * signal + 0.1f * r;
        }
    } else if (strategy == 1) {
        for (int d = 0; d < days; d++) {
            float r = move(&seed, vol);
            wealth -= r * signal;
            signal += r - 0.02f * signal;
        }
    } else if (strategy == 2) {
        for (int d = 0; d < days; d++) {
            wealth += 3.0f * fmax(wealth - signal, 0.0f) * move(&seed, vol);
            signal = fmax(signal, 0.8f * wealth);
        }
    } else {
        for (int d = 0; d < days; d++) {
            float r = move(&seed, vol);
            wealth *= 1.0f + r * fmax(1.5f - 100.0f * signal, 0.2f);
            signal = 0.94f * signal + 0.06f * fabs(r);
        }
    }
    profit[scenario * 4 + strategy] = wealth - 1.0f;
}
