// One explicit step of the heat equation on an n by n plate, whose edge keeps its temperature.
__kernel void diffuse(__global const float* grid, __global float* next, int n, float rate) {
  const int x = get_global_id(0);
  const int y = get_global_id(1);
  if (x >= n || y >= n) return;
  const int i = y * n + x;
  float value = grid[i];
  if (x > 0 && y > 0 && x < n - 1 && y < n - 1) {
    value += rate * (grid[i - 1] + grid[i + 1] + grid[i - n] + grid[i + n] - 4.0f * value);
  }
  next[i] = value;
}
