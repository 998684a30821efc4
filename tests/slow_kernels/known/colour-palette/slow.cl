// Counts the opaque pixels of an RGBA image in each cell of a 4x4x4 colour cube.
#define STRIP 16

inline int cell_of(uchar4 p)
{
    return (p.x >> 6) * 16 + (p.y >> 6) * 4 + (p.z >> 6);
}

__kernel void palette(__global const uchar4 *image, __global uint *cells, int w, int h)
{
    int x = get_global_id(0);
    int top = get_global_id(1) * STRIP;
    int bottom = x < w ? min(top + STRIP, h) : top;
    for (int y = top; y < bottom; y++) {
        uchar4 p = image[y * w + x];
        if (p.w >= 16)
            atomic_inc(&cells[cell_of(p)]);
    }
}
