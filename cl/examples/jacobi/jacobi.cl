// One Jacobi sweep for 5 u - (the four neighbours of u) = load on an n by n grid with a fixed edge.
// `change` takes the largest change of any cell. A maximum is the same in any order, unlike a sum.
__kernel __attribute__((reqd_work_group_size(32, 4, 1))) void sweep(
    __global const float* load, __global const float* grid, __global float* next,
    __global float* change, int n) {
  __local float changes[32 * 4];
  const int x = get_global_id(0);
  const int y = get_global_id(1);
  const int item = get_local_id(1) * 32 + get_local_id(0);
  changes[item] = 0.0f;
  if (x < n && y < n) {
    const int i = y * n + x;
    float value = grid[i];
    if (x > 0 && y > 0 && x < n - 1 && y < n - 1) {
      value = 0.2f * (load[i] + grid[i - 1] + grid[i + 1] + grid[i - n] + grid[i + n]);
    }
    changes[item] = fabs(value - grid[i]);
    next[i] = value;
  }

  for (int active = 32 * 4 / 2; active > 0; active /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < active) changes[item] = fmax(changes[item], changes[item + active]);
  }
  // Floats that are not negative have the order of their bits.
  if (item == 0) atomic_max((volatile __global int*)change, as_int(changes[0]));
}
