// arguments: rng.uniform(1, 9, n), n
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
__kernel void test(__global double* x, int n) {
  int i = get_global_id(0);
  if (i < n) x[i] = 3 / sqrt(x[i]);
}
