// Median filter of a grey image over a square window.
#define MAX_WINDOW 49

__kernel void median(__global const float *src, __global float *dst, int w, int h, int radius)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= w || y >= h)
        return;
    float window[MAX_WINDOW];
    int count = 0;
    for (int dy = -radius; dy <= radius; dy++) {
        int row = clamp(y + dy, 0, h - 1) * w;
        for (int dx = -radius; dx <= radius; dx++)
            window[count++] = src[row + clamp(x + dx, 0, w - 1)];
    }
    for (int round = 0; round < count; round++) {
        for (int k = round & 1; k + 1 < count; k += 2) {
            float a = window[k], b = window[k + 1];
            window[k] = fmin(a, b);
            window[k + 1] = fmax(a, b);
        }
    }
    dst[y * w + x] = window[count / 2];
}
