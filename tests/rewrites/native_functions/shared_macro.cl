// arguments: floats(n), n
#define DECAY(x) exp(-(x))

float fade(float x) { return DECAY(x); }

__kernel void other(__global float* x) { x[0] = fade(x[0]); }

__kernel void test(__global float* x, int n) {
  int i = get_global_id(0);
  if (i < n) x[i] = fade(x[i]) + exp2(x[i]);
}
