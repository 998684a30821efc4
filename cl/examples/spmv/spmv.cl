// y = A·x for a sparse matrix in compressed rows (CSR), one row a work-item.
__kernel void spmv(__global const int* row_starts, __global const int* columns,
                   __global const float* values, __global const float* x, __global float* y,
                   int rows) {
  const int row = get_global_id(0);
  if (row >= rows) return;
  float sum = 0.0f;
  for (int i = row_starts[row]; i < row_starts[row + 1]; ++i) sum += values[i] * x[columns[i]];
  y[row] = sum;
}
