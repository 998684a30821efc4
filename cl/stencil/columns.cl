// For GPUs. Each work-item takes ROWS rows of a narrow column. It loads them all before it needs
// the first, which keeps the memory busy, and finds its vertical neighbours in registers. Reads past
// an edge are clamped, not skipped: with no branch they all go out at once.

void relax_column(__global const REAL* restrict in, __global REAL* restrict out, int n, int x,
                  int top) {
  const int west = max(x - 1, 0);
  const int east = min(x + 1, n - 1);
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

// The same for four columns from x. Both x and n must be multiples of 4, so that rows are aligned.
void relax_four_columns(__global const REAL* restrict in, __global REAL* restrict out, int n, int x,
                        int top) {
  REAL4 rows[ROWS + 2];
  REAL west[ROWS], east[ROWS];
#pragma unroll
  for (int k = 0; k < ROWS + 2; ++k) {
    rows[k] = *(__global const REAL4*)(in + clamp(top + k - 1, 0, n - 1) * n + x);
  }
#pragma unroll
  for (int k = 0; k < ROWS; ++k) {
    const int start = min(top + k, n - 1) * n;
    west[k] = in[start + max(x - 1, 0)];
    east[k] = in[start + min(x + 4, n - 1)];
  }
#pragma unroll
  for (int k = 0; k < ROWS; ++k) {
    const int y = top + k;
    const REAL4 old = rows[k + 1];
    const REAL4 sides = (REAL4)(west[k], old.s012) + (REAL4)(old.s123, east[k]);
    REAL4 mean = (REAL)0.25f * ((rows[k] + rows[k + 2]) + sides);
    if (x == 0) mean.s0 = old.s0;
    if (x + 4 == n) mean.s3 = old.s3;
    if (y < n) *(__global REAL4*)(out + y * n + x) = y == 0 || y == n - 1 ? old : mean;
  }
}

// `columns` is 4 where that divides n, else 1.
__kernel void relax(__global const REAL* restrict in, __global REAL* restrict out, int n,
                    int columns) {
  const int x = get_global_id(0) * columns;
  const int top = get_global_id(1) * ROWS;
  if (x >= n) return;
  if (columns == 4) {
    relax_four_columns(in, out, n, x, top);
  } else {
    relax_column(in, out, n, x, top);
  }
}
