// Number of defaults and total loss of a loan book over a set of economic scenarios.
inline float uniform01(uint *state)
{
    *state = *state * 747796405u + 2891336453u;
    uint word = (*state ^ (*state >> 15)) * 277803737u;
    return as_float(0x3f800000u | (word >> 9)) - 1.0f;
}

__kernel void losses(__global const float *risk, __global const uint *exposure,
                     __constant float *stress, __global uint *totals, int loans, int scenarios)
{
    __local uint sums[2];
    int lid = get_local_id(0);
    if (lid < 2)
        sums[lid] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    int i = get_global_id(0);
    if (i < loans) {
        uint state = i * 2654435761u + 17u;
        float chance = risk[i];
        uint at_stake = exposure[i];
        uint defaults = 0, lost = 0;
        for (int s = 0; s < scenarios; s++) {
            if (uniform01(&state) < chance * stress[s]) {
                defaults++;
                lost += at_stake;
            }
        }
        atomic_add(&sums[0], defaults);
        atomic_add(&sums[1], lost);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lid < 2)
        atomic_add(&totals[lid], sums[lid]);
}
