// arguments: floats(4 * n), floats(n), n
#define CHANNELS 4
__kernel void test(__global const float* image, __global float* y, int n) {
  int i = get_global_id(0);
  if (i >= n) return;
  __global const float* pixel = image + CHANNELS * i;
  y[i] = pixel[0] - pixel[1];
}
