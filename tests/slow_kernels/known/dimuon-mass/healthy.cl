// Invariant mass of muon pairs, or zero for pairs that fail the charge and momentum cuts.
#define MUON_MASS 0.10566f

inline float energy_of(float4 p)
{
    return sqrt(p.x * p.x + p.y * p.y + p.z * p.z + MUON_MASS * MUON_MASS);
}

__kernel void masses(__global const float4 *first, __global const float4 *second,
                     __global float *mass, int events, float min_pt)
{
    int i = get_global_id(0);
    if (i >= events)
        return;
    float4 a = first[i], b = second[i];
    float softer = fmin(dot(a.xy, a.xy), dot(b.xy, b.xy));
    float m = 0.0f;
    if (a.w * b.w < 0.0f && softer > min_pt * min_pt) {
        float e = energy_of(a) + energy_of(b);
        float3 p = a.xyz + b.xyz;
        m = sqrt(fmax(e * e - dot(p, p), 0.0f));
    }
    mass[i] = m;
}
