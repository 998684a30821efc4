// arguments: ints(24 * n), np.uint32(2**32 - 1 - rng.integers(0, 3, n)), n
__kernel void test(__global int* marks, __global const uint* ends, int n) {
  int i = get_global_id(0);
  if (i >= n) return;
  const uint end = ends[i], first = end - 9 - i % 4;
  for (uint key = first; key < end; key++) marks[24 * i + (key - first)] = key % 7;
}
