// Sum of squared differences between a 16x16 pattern and every window of a padded image.
#define SIDE 16
#define ROWS 8

inline float mismatch(float sum, float a, float b)
{
    float d = a - b;
    return sum + d * d;
}

__kernel void match(__global const float *image, __global const float *pattern,
                    __global float *score, int w, int h, int pitch)
{
    int x = get_global_id(0);
    int y = get_global_id(1) * ROWS;
    if (x >= w || y >= h)
        return;
    float sum[ROWS] = {0.0f};
    for (int u = 0; u < SIDE; u++) {
        float seen[SIDE + ROWS - 1];
        #pragma unroll
        for (int v = 0; v < SIDE + ROWS - 1; v++)
            seen[v] = image[(y + v) * pitch + x + u];
        #pragma unroll
        for (int v = 0; v < SIDE; v++) {
            float wanted = pattern[v * SIDE + u];
            #pragma unroll
            for (int r = 0; r < ROWS; r++)
                sum[r] = mismatch(sum[r], seen[v + r], wanted);
        }
    }
    #pragma unroll
    for (int r = 0; r < ROWS; r++)
        if (y + r < h)
            score[(y + r) * w + x] = sum[r] * (1.0f / (SIDE * SIDE));
}
