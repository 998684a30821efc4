#include <math.h>
#include <string.h>

// Gives the largest change of any cell.
static float sweep(const float* restrict load, const float* restrict grid, float* restrict next,
                   int n) {
  float change = 0.0f;
  memcpy(next, grid, n * sizeof(float));
  memcpy(next + (n - 1) * n, grid + (n - 1) * n, n * sizeof(float));
#pragma omp parallel for reduction(max : change)
  for (int y = 1; y < n - 1; ++y) {
    const int first = y * n;
    const int last = first + n - 1;
    next[first] = grid[first];
    next[last] = grid[last];
#pragma omp simd reduction(max : change)
    for (int i = first + 1; i < last; ++i) {
      next[i] = 0.2f * (load[i] + grid[i - 1] + grid[i + 1] + grid[i - n] + grid[i + n]);
      const float own_change = fabsf(next[i] - grid[i]);
      change = own_change > change ? own_change : change;
    }
  }
  return change;
}

// One call holds the whole loop, with the job's own rule for its end, and must leave the result
// in `grid`.
void solve(const float* load, float* grid, float* next, int n, float limit, int most_passes) {
  float* newest = grid;
  for (int pass = 0; pass < most_passes; ++pass) {
    float* older = newest;
    newest = older == grid ? next : grid;
    if (sweep(load, older, newest, n) < limit) break;
  }
  if (newest != grid) memcpy(grid, newest, sizeof(float) * n * n);
}
