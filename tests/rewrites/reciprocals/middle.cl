// sizes: dict(half=(41, 61))
// arguments: ints(2 * half), floats(2 * half), 2 * half
// global: [2 * half]
// tolerance: 1e-6
// 41 * (1.0f / 82) lies below 0.5.
__kernel void test(__global int* side, __global float* y, int n) {
  int i = get_global_id(0);
  if (i >= n) return;
  const float x = i, width = n;
  side[i] = (x / width < 0.5f) + 2 * (2 * x / width - 1 < 0);
  y[i] = step(0.5f, x / width) + y[i] / width + x / width;
}
