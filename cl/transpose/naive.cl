// One element a work-item. Neighbours read neighbouring elements, but write a whole row apart.
__kernel void transpose(__global const REAL* in, __global REAL* out, int n) {
  const int column = get_global_id(0);
  const int row = get_global_id(1);
  if (row < n && column < n) out[column * n + row] = in[row * n + column];
}
