// Prices American puts on a binomial lattice of up to 31 steps.
#define NODES 32
#define GROUP 128
#define AT(j) lattice[(j) * GROUP + lid]

__kernel void price(__global const float *spot, __global const float *strike,
                    __global const float *vol, __global float *value, int n, int steps,
                    float rate, float dt)
{
    __local float lattice[GROUP * NODES];
    int lid = get_local_id(0), i = get_global_id(0);
    if (i >= n)
        return;
    float up = exp(vol[i] * sqrt(dt)), down = 1.0f / up, growth = exp(rate * dt);
    float p = (growth - down) / (up - down);
    float w_up = p / growth, w_down = (1.0f - p) / growth;
    float k = strike[i], lowest = spot[i] * exp(-steps * vol[i] * sqrt(dt));
    float s = lowest;
    for (int j = 0; j <= steps; j++, s *= up * up)
        AT(j) = fmax(k - s, 0.0f);
    for (int t = steps - 1; t >= 0; t--) {
        lowest *= up;
        s = lowest;
        for (int j = 0; j <= t; j++, s *= up * up) {
            float hold = w_down * AT(j) + w_up * AT(j + 1);
            AT(j) = fmax(hold, k - s);
        }
    }
    value[i] = AT(0);
}
