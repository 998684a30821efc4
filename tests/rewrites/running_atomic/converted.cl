// arguments: floats(4 * n, -9, 9), ints(1), n
// A negative float has no value as an unsigned number.
__kernel void test(__global const float* x, __global int* total, int n) {
  int i = get_global_id(0);
  if (i >= n) return;
  for (int k = 0; k < 4; k++) atomic_add(total, x[4 * i + k] * 256.0f);
}
