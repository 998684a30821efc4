// Energy left to each particle after a slab of absorber, with a loss model for each species.
inline float cross_slab(int species, float e, float dx, int steps)
{
    switch (species) {
    case 0:
        for (int s = 0; s < steps; s++) e -= dx * e * (0.9f + e * (0.05f - 0.002f * e));
        break;
    case 1:
        for (int s = 0; s < steps; s++) e = fmax(e - dx * (0.3f + 0.01f * e), 0.0f);
        break;
    case 2:
        for (int s = 0; s < steps; s++) e -= dx * fmin(0.5f * e, 1.2f - 0.03f * e);
        break;
    case 3:
        for (int s = 0; s < steps; s++) e *= 1.0f - dx * (0.2f + 0.04f * fabs(e - 3.0f));
        break;
    case 4:
        for (int s = 0; s < steps; s++) e -= dx * e * fmax(0.1f, 0.7f - 0.004f * e * e);
        break;
    default:
        for (int s = 0; s < steps; s++) e -= dx * (e * 0.15f) * (e * 0.1f + 1.0f);
    }
    return e;
}

__kernel void absorb(__global const int *species, __global const float *energy,
                     __global float *left, int n, float dx, int steps)
{
    int i = get_global_id(0);
    if (i < n)
        left[i] = cross_slab(species[i], energy[i], dx, steps);
}
