// One element a work-item.
__kernel void add(__global const REAL* a, __global const REAL* b, __global REAL* c, uint n) {
  const size_t i = get_global_id(0);
  if (i < n) c[i] = a[i] + b[i];
}
