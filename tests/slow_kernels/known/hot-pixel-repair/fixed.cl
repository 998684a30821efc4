// Replaces pixels flagged as faulty by the mode of their four neighbours, found by mean shift.
inline float repair(__global const float *img, int p, int w, int total, int rounds)
{
    float4 near = (float4)(img[max(p - 1, 0)], img[min(p + 1, total - 1)],
                           img[max(p - w, 0)], img[min(p + w, total - 1)]);
    float mode = dot(near, (float4)(0.25f));
    for (int k = 0; k < rounds; k++) {
        float4 d = near - mode;
        float4 weight = fmax(1.0f - 2.0f * d * d, 0.0f);
        mode += 0.2f * dot(weight * weight, d);
    }
    return mode;
}

__kernel void clean(__global const float *img, __global const uchar *quality,
                    __global float *out, int w, int total, int rounds)
{
    __local int faulty[2048], count;
    int lid = get_local_id(0), base = get_group_id(0) * 2048;
    if (lid == 0)
        count = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int p = base + lid; p < min(base + 2048, total); p += 256) {
        if (quality[p] < 20)
            faulty[atomic_inc(&count)] = p;
        else
            out[p] = img[p];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = lid; k < count; k += 256)
        out[faulty[k]] = repair(img, faulty[k], w, total, rounds);
}
