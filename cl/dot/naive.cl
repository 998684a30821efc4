// One product a work-item, and a tree of additions in each work-group. A second launch of one
// group adds up the groups' sums. The work-group size must be a power of two.

static REAL sum_of_group(REAL value, __local REAL* values) {
  const uint item = get_local_id(0);
  values[item] = value;
  for (uint stride = get_local_size(0) / 2; stride > 0; stride /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < stride) values[item] += values[item + stride];
  }
  return values[item];
}

__kernel void multiply(__global const REAL* a, __global const REAL* b, __global REAL* partials,
                       __local REAL* values, uint n) {
  const size_t i = get_global_id(0);
  const REAL sum = sum_of_group(i < n ? a[i] * b[i] : 0, values);
  if (get_local_id(0) == 0) partials[get_group_id(0)] = sum;
}

__kernel void add_up(__global const REAL* partials, __global REAL* result, __local REAL* values,
                     uint count) {
  REAL sum = 0;
  for (uint i = get_local_id(0); i < count; i += get_local_size(0)) sum += partials[i];
  sum = sum_of_group(sum, values);
  if (get_local_id(0) == 0) *result = sum;
}
