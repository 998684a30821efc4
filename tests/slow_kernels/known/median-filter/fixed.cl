// Median filter of a grey image over a square window.
#define RADIUS 2
#define COUNT ((2 * RADIUS + 1) * (2 * RADIUS + 1))

__kernel void median(__global const float *src, __global float *dst, int w, int h)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= w || y >= h)
        return;
    float window[COUNT];
    int count = 0;
    #pragma unroll
    for (int dy = -RADIUS; dy <= RADIUS; dy++) {
        int row = clamp(y + dy, 0, h - 1) * w;
        #pragma unroll
        for (int dx = -RADIUS; dx <= RADIUS; dx++)
            window[count++] = src[row + clamp(x + dx, 0, w - 1)];
    }
    #pragma unroll
    for (int round = 0; round < COUNT; round++) {
        #pragma unroll
        for (int pair = 0; pair < COUNT / 2; pair++) {
            int k = 2 * pair + (round & 1);
            float a = window[k], b = window[k + 1];
            window[k] = fmin(a, b);
            window[k + 1] = fmax(a, b);
        }
    }
    dst[y * w + x] = window[COUNT / 2];
}
