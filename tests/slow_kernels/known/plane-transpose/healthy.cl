// Swaps the rows and columns of each plane of an image, applying that plane's gain.
#define TILE 32

__kernel void transpose(__global const float *src, __global float *dst,
                        __global const float *gain, int w, int h)
{
    __local float tile[TILE][TILE + 1];
    int tx = get_local_id(0), ty = get_local_id(1), plane = get_global_id(2);
    int x0 = get_group_id(0) * TILE, y0 = get_group_id(1) * TILE;
    size_t offset = (size_t)plane * w * h;
    float scale = gain[plane];
    for (int k = 0; k < TILE; k += 8) {
        int y = y0 + ty + k;
        if (x0 + tx < w && y < h)
            tile[ty + k][tx] = scale * src[offset + y * w + x0 + tx];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TILE; k += 8) {
        int x = x0 + ty + k;
        if (x < w && y0 + tx < h)
            dst[offset + x * h + y0 + tx] = tile[tx][ty + k];
    }
}
