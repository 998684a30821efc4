// One element a work-item, with the matrix taken as one long row.
__kernel void add10(__global const REAL* in, __global REAL* out, uint cells) {
  const size_t i = get_global_id(0);
  if (i < cells) out[i] = in[i] + 10;
}
