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
    int p = get_global_id(0);
    if (p >= total)
        return;
    float value = img[p];
    if (quality[p] < 20)
        value = repair(img, p, w, total, rounds);
    out[p] = value;
}
