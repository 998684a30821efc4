// arguments: floats(4 * n), n, 0.7
// redefine: {"HEIGHT": 48}
// tolerance: 1e-6
#define WIDTH 64
#define HEIGHT 64
__kernel void test(__global float* x, int n, float zoom) {
  int i = get_global_id(0);
  if (i >= n) return;
  for (int k = 0; k < 4; k++) x[4 * i + k] = k * sqrt(zoom * WIDTH) + sqrt(zoom * HEIGHT);
}
