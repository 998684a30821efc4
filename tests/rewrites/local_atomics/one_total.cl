// arguments: ints(n, -50, 50), ints(1), ints(1), n
__kernel void test(__global const int* x, __global int* total, __global int* least, int n) {
  int i = get_global_id(0);
  if (i >= n) return;
  atomic_add(total, x[i]);
  atomic_min(&least[0], x[i]);
}
