// For GPUs. Each work-item adds up VECTORS products of four lanes before its group, of GROUP
// items, adds up the items. A second launch of one group adds up the groups, unless there is only
// one.

#define ADDERS (GROUP < 32 ? GROUP : 32)

// Work-item 0 gets the sum. A tree of pairs would hold the group at many more barriers, with no
// load in flight.
static REAL sum_of_group(REAL value, __local REAL* values) {
  const uint item = get_local_id(0);
  values[item] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item < ADDERS) {
    for (uint i = ADDERS; i < GROUP; i += ADDERS) {
      if (item + i < GROUP) value += values[item + i];
    }
    values[item] = value;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item == 0) {
    for (uint i = 1; i < ADDERS; ++i) value += values[i];
  }
  return value;
}

__kernel void multiply(__global const REAL* restrict a, __global const REAL* restrict b,
                       __global REAL* restrict partials, __global REAL* restrict result, uint n) {
  __local REAL values[GROUP];
  const uint share = 4 * VECTORS * GROUP;
  const uint first = get_group_id(0) * share;
  const uint item = get_local_id(0);
  REAL4 sums = 0;
  if (first + share <= n) {
    __global const REAL4* a4 = (__global const REAL4*)(a + first) + item;
    __global const REAL4* b4 = (__global const REAL4*)(b + first) + item;
#pragma unroll
    for (int k = 0; k < VECTORS; ++k) sums += a4[k * GROUP] * b4[k * GROUP];
  } else {
    for (uint i = first + item; i < n; i += GROUP) sums.x += a[i] * b[i];
  }
  const REAL sum = sum_of_group((sums.x + sums.y) + (sums.z + sums.w), values);
  if (item == 0) (get_num_groups(0) == 1 ? result : partials)[get_group_id(0)] = sum;
}

__kernel void add_up(__global const REAL* restrict partials, __global REAL* restrict result,
                     uint count) {
  __local REAL values[GROUP];
  REAL sum = 0;
#pragma unroll 8
  for (uint i = get_local_id(0); i < count; i += GROUP) sum += partials[i];
  sum = sum_of_group(sum, values);
  if (get_local_id(0) == 0) *result = sum;
}
