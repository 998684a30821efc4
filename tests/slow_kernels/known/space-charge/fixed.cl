// Electric field at each beam particle from a cloud of macro-charges.
#define TILE 256

inline float3 coulomb(float3 at, float4 source, float softening)
{
    float3 d = at - source.xyz;
    float r2 = d.x * d.x + d.y * d.y + d.z * d.z + softening;
    float inverse = native_rsqrt(r2);
    return d * (source.w * inverse * inverse * inverse);
}

__kernel void field(__global const float4 *particles, __global const float4 *charges,
                    __global float4 *e, int n, int count, float softening)
{
    __local float4 tile[TILE];
    int i = get_global_id(0), lid = get_local_id(0);
    float3 at = particles[min(i, n - 1)].xyz;
    float3 sum = (float3)(0.0f);
    for (int base = 0; base < count; base += TILE) {
        tile[lid] = base + lid < count ? charges[base + lid] : (float4)(0.0f);
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++)
            sum += coulomb(at, tile[k], softening);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (i < n)
        e[i] = (float4)(sum, 0.0f);
}
