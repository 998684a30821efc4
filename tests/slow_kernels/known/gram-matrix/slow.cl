// Gram matrix G = A A^T of n vectors whose length is a multiple of 32.
#define TILE 32

__kernel void gram(__global const float *a, __global float *g, int n, int len)
{
    __local float left[TILE][TILE];
    __local float right[TILE][TILE];
    int tx = get_local_id(0), ty = get_local_id(1);
    int row0 = get_group_id(1) * TILE, col0 = get_group_id(0) * TILE;
    float sum[4] = {0.0f, 0.0f, 0.0f, 0.0f};
    for (int base = 0; base < len; base += TILE) {
        for (int r = ty; r < TILE; r += 8) {
            left[r][tx] = a[min(row0 + r, n - 1) * len + base + tx];
            right[r][tx] = a[min(col0 + r, n - 1) * len + base + tx];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++) {
            float other = right[tx][k];
            for (int q = 0; q < 4; q++)
                sum[q] += left[ty + 8 * q][k] * other;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int q = 0; q < 4; q++) {
        int row = row0 + ty + 8 * q;
        if (row < n && col0 + tx < n)
            g[row * n + col0 + tx] = sum[q];
    }
}
