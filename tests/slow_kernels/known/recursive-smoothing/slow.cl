// Smooths the 32-pixel lines of image patches with repeated two-way exponential filters.
#define WIDTH 32
#define LINES 128

__kernel void smooth(__global const float *src, __global float *dst, int lines, int passes,
                     float alpha)
{
    __local float tile[LINES][WIDTH];
    int lid = get_local_id(0);
    int base = get_group_id(0) * LINES * WIDTH, total = lines * WIDTH;
    for (int k = lid; k < LINES * WIDTH; k += LINES)
        tile[k / WIDTH][k % WIDTH] = base + k < total ? src[base + k] : 0.0f;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int pass = 0; pass < passes; pass++) {
        int x = (pass & 1) ? WIDTH - 1 : 0;
        int dx = (pass & 1) ? -1 : 1;
        float level = tile[lid][x];
        for (int k = 1; k < WIDTH; k++) {
            x += dx;
            level += alpha * (tile[lid][x] - level);
            tile[lid][x] = level;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = lid; k < LINES * WIDTH; k += LINES)
        if (base + k < total)
            dst[base + k] = tile[k / WIDTH][k % WIDTH];
}
