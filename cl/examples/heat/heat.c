#include <string.h>

static void diffuse(const float* restrict grid, float* restrict next, int n, float rate) {
#pragma omp parallel for
  for (int y = 0; y < n; ++y) {
    const float* row = grid + y * n;
    float* out = next + y * n;
    if (y == 0 || y == n - 1) {
      memcpy(out, row, n * sizeof(float));
      continue;
    }
    out[0] = row[0];
    for (int x = 1; x < n - 1; ++x) {
      out[x] = row[x] + rate * (row[x - 1] + row[x + 1] + row[x - n] + row[x + n] - 4.0f * row[x]);
    }
    out[n - 1] = row[n - 1];
  }
}

// One call does all the steps, and must leave the result in `grid`.
void heat(float* grid, float* next, int n, float rate, int steps) {
  for (int step = 0; step < steps; ++step) {
    diffuse(step % 2 == 0 ? grid : next, step % 2 == 0 ? next : grid, n, rate);
  }
  if (steps % 2 == 1) memcpy(grid, next, sizeof(float) * n * n);
}
