// Sum of squared differences between a 16x16 pattern and every window of a padded image.
#define SIDE 16

inline float mismatch(float sum, float a, float b)
{
    float d = a - b;
    return sum + d * d;
}

__kernel void match(__global const float *image, __global const float *pattern,
                    __global float *score, int w, int h, int pitch)
{
    int x = get_global_id(0);
    int y = get_global_id(1);
    if (x >= w || y >= h)
        return;
    float sum = 0.0f;
    for (int v = 0; v < SIDE; v++) {
        for (int u = 0; u < SIDE; u++) {
            float seen = image[(y + v) * pitch + x + u];
            sum = mismatch(sum, seen, pattern[v * SIDE + u]);
        }
    }
    score[y * w + x] = sum * (1.0f / (SIDE * SIDE));
}
