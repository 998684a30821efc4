// Residual r = b - A x of a sparse banded matrix with a fixed number of entries in each row.
inline int column_of(int row, short offset, int n)
{
    return clamp(row + offset, 0, n - 1);
}

__kernel void residual(__global const float *values, __global const short *offsets,
                       __global const float *x, __global const float *b,
                       __global float *r, int n, int per_row)
{
    int row = get_global_id(0);
    if (row >= n)
        return;
    int first = row * per_row;
    float sum = 0.0f;
    for (int k = 0; k < per_row; k++) {
        int col = column_of(row, offsets[first + k], n);
        sum += values[first + k] * x[col];
    }
    r[row] = b[row] - sum;
}
