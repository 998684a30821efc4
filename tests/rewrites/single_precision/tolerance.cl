// arguments: floats(n, 2, 900), n
// In floats the error may never fall so low.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
__kernel void test(__global float* x, int n) {
  int i = get_global_id(0);
  if (i >= n) return;
  double root = 1;
  while (fabs(root * root - x[i]) > 1e-9) root = (root + x[i] / root) / 2;
  x[i] = root;
}
