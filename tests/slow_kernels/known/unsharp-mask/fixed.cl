// Sharpens a grey image by adding back its difference from a 3x3 binomial blur.
inline float pixel(__global const float *img, int x, int y, int w, int h)
{
    return img[clamp(y, 0, h - 1) * w + clamp(x, 0, w - 1)];
}

__kernel void unsharp(__global const float *src, __global float *dst, int w, int h,
                      float amount, float threshold)
{
    int x = get_global_id(0);
    int y = get_global_id(1);
    if (x >= w || y >= h)
        return;
    float blur = 0.0f;
    for (int dy = -1; dy <= 1; dy++) {
        for (int dx = -1; dx <= 1; dx++) {
            float weight = (dx == 0 ? 0.5f : 0.25f) * (dy == 0 ? 0.5f : 0.25f);
            blur += weight * pixel(src, x + dx, y + dy, w, h);
        }
    }
    float centre = pixel(src, x, y, w, h);
    float detail = centre - blur;
    detail = copysign(fmax(fabs(detail) - threshold, 0.0f), detail);
    dst[y * w + x] = clamp(centre + amount * detail, 0.0f, 1.0f);
}
