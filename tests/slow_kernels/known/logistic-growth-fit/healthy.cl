// Squared error of each candidate growth model, stepped by Runge-Kutta, against observed data.
inline float slope(float y, float rate, float crowding)
{
    return y * (rate - crowding * y);
}

__kernel void misfit(__global const float2 *candidates, __constant float *observed,
                     __global float *error, int n, int points, float dt)
{
    int i = get_global_id(0);
    if (i >= n)
        return;
    float2 c = candidates[i];
    float rate = c.x, crowding = c.x / c.y;
    float y = 0.05f, sum = 0.0f, k[4];
    for (int t = 0; t < points; t++) {
        k[0] = slope(y, rate, crowding);
        k[1] = slope(y + 0.5f * dt * k[0], rate, crowding);
        k[2] = slope(y + 0.5f * dt * k[1], rate, crowding);
        k[3] = slope(y + dt * k[2], rate, crowding);
        y += dt * (1.0f / 6.0f) * (k[0] + 2.0f * (k[1] + k[2]) + k[3]);
        float miss = y - observed[t];
        sum += miss * miss;
    }
    error[i] = sum / points;
}
