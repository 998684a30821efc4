// For CPUs. Each work-item adds up the products of one block, in SIMD registers and with no
// barrier. A second launch of one item adds up the blocks, unless there is only one. `block` must
// be a multiple of 32.

static REAL sum_of_lanes(REAL16 v) {
  const REAL8 eight = v.lo + v.hi;
  const REAL4 four = eight.lo + eight.hi;
  return (four.x + four.y) + (four.z + four.w);
}

__kernel void multiply(__global const REAL* restrict a, __global const REAL* restrict b,
                       __global REAL* restrict partials, __global REAL* restrict result, uint n,
                       uint block) {
  uint i = get_global_id(0) * block;
  if (i >= n) return;
  const uint end = min(i + block, n);
  REAL16 even = 0, odd = 0;
  for (; i + 32 <= end; i += 32) {
    __global const REAL16* a16 = (__global const REAL16*)(a + i);
    __global const REAL16* b16 = (__global const REAL16*)(b + i);
    even += a16[0] * b16[0];
    odd += a16[1] * b16[1];
  }
  REAL sum = sum_of_lanes(even + odd);
  for (; i < end; ++i) sum += a[i] * b[i];
  (n <= block ? result : partials)[get_global_id(0)] = sum;
}

__kernel void add_up(__global const REAL* restrict partials, __global REAL* restrict result,
                     uint count) {
  if (get_global_id(0) > 0) return;
  REAL16 even = 0, odd = 0;
  uint i = 0;
  for (; i + 32 <= count; i += 32) {
    __global const REAL16* partials16 = (__global const REAL16*)(partials + i);
    even += partials16[0];
    odd += partials16[1];
  }
  REAL sum = sum_of_lanes(even + odd);
  for (; i < count; ++i) sum += partials[i];
  *result = sum;
}
