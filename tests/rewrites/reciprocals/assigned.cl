// arguments: ints(2 * n), floats(n), np.arange(41, 41 + n, dtype=np.float32), n
// tolerance: 1e-6
__kernel void test(__global int* bins, __global float* y, __global const float* x, int n) {
  int i = get_global_id(0);
  if (i >= n) return;
  float width = x[i], place = width, part = y[i];
  place /= width;
  bins[2 * i + (int)place] = -1;
  part /= width;
  y[i] = part + y[i] / width;
}
