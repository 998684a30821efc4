// One element a work-item, in a two-dimensional range.
__kernel void add10(__global const REAL* in, __global REAL* out, int n) {
  const int column = get_global_id(0);
  const int row = get_global_id(1);
  if (row < n && column < n) out[row * n + column] = in[row * n + column] + 10;
}
