// Residual r = b - A x of a sparse banded matrix with a fixed number of entries in each row.
inline int column_of(int row, short offset, int n)
{
    return clamp(row + offset, 0, n - 1);
}

__kernel void residual(__global const float *values, __global const short *offsets,
                       __global const float *x, __global const float *b,
                       __global float *r, int n, int per_row)
{
    __local float part[256];
    int lid = get_local_id(0), lane = lid % 32;
    int row = get_global_id(0) / 32;
    int first = row * per_row;
    float sum = 0.0f;
    if (row < n) {
        #pragma unroll 4
        for (int k = lane; k < per_row; k += 32) {
            int col = column_of(row, offsets[first + k], n);
            sum += values[first + k] * x[col];
        }
    }
    part[lid] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    int mine = get_group_id(0) * 8 + lid;
    if (lid < 8 && mine < n) {
        float total = 0.0f;
        for (int k = 0; k < 32; k++)
            total += part[lid * 32 + ((k + lid) & 31)];
        r[mine] = b[mine] - total;
    }
}
