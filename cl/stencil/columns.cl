// For GPUs. Each work-item takes ROWS points of one column. It loads them all before it needs the
// first, which keeps the memory busy, and finds its vertical neighbours in registers.

__kernel void relax(__global const REAL* restrict in, __global REAL* restrict out, int n) {
  const int x = get_global_id(0);
  const int top = get_global_id(1) * ROWS;
  if (x >= n) return;
  const int west = max(x - 1, 0);
  const int east = min(x + 1, n - 1);

  // Reads past an edge are clamped, not skipped: with no branch they all go out at once.
  REAL column[ROWS + 2], sides[ROWS];
#pragma unroll
  for (int k = 0; k < ROWS + 2; ++k) column[k] = in[clamp(top + k - 1, 0, n - 1) * n + x];
#pragma unroll
  for (int k = 0; k < ROWS; ++k) {
    const int start = min(top + k, n - 1) * n;
    sides[k] = in[start + west] + in[start + east];
  }
#pragma unroll
  for (int k = 0; k < ROWS; ++k) {
    const int y = top + k;
    const bool on_edge = x == 0 || y == 0 || x == n - 1 || y == n - 1;
    const REAL mean = 0.25f * ((column[k] + column[k + 2]) + sides[k]);
    if (y < n) out[y * n + x] = on_edge ? column[k + 1] : mean;
  }
}
