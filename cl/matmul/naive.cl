// One element of C for each work-item, straight from global memory.
__kernel void multiply(__global const REAL* a, __global const REAL* b, __global REAL* c, int n) {
  const int column = get_global_id(0);
  const int row = get_global_id(1);
  if (row >= n || column >= n) return;
  REAL sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}
