// Payoff of an up-and-out Asian call on each Monte Carlo path.
#define MAX_STEPS 366

inline float shock(uint *state)
{
    *state = *state * 1664525u + 1013904223u;
    return (as_float(0x40000000u | (*state >> 9)) - 3.0f) * 1.7320508f;
}

__kernel void payoffs(__global const uint *seeds, __global float *payoff, int paths, int steps,
                      float drift, float vol, float strike, float cap)
{
    int i = get_global_id(0);
    if (i >= paths)
        return;
    uint state = seeds[i];
    float path[MAX_STEPS];
    float price = 100.0f;
    for (int t = 0; t < steps; t++) {
        price *= 1.0f + drift + vol * shock(&state);
        path[t] = price;
    }
    float sum = 0.0f, highest = 0.0f;
    for (int t = 0; t < steps; t++)
        sum += path[t];
    for (int t = 0; t < steps; t++)
        highest = fmax(highest, path[t]);
    payoff[i] = highest < cap ? fmax(sum / steps - strike, 0.0f) : 0.0f;
}
