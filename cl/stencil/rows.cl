// For CPUs. Each work-item takes one row, sixteen points at a time. The rows above it are still
// in the cache.

// Sixteen elements with the alignment of one. Some drivers split vload16 and vstore16 into parts.
typedef struct __attribute__((packed)) {
  REAL16 lanes;
} Unaligned;

#define LOAD(address) (((__global const Unaligned*)(address))->lanes)

__kernel void relax(__global const REAL* restrict in, __global REAL* restrict out, int n) {
  const int y = get_global_id(0);
  if (y >= n) return;
  in += y * n;
  out += y * n;
  if (y == 0 || y == n - 1) {
    for (int x = 0; x < n; ++x) out[x] = in[x];
    return;
  }
  int x = 0;
  for (; x + 16 <= n; x += 16) {
    ((__global Unaligned*)(out + x))->lanes =
        0.25f * ((LOAD(in + x - n) + LOAD(in + x + n)) + (LOAD(in + x - 1) + LOAD(in + x + 1)));
  }
  for (; x < n; ++x) out[x] = 0.25f * ((in[x - n] + in[x + n]) + (in[x - 1] + in[x + 1]));
  // The loops start at the edge to keep their stores aligned, so it is put right here.
  out[0] = in[0];
  out[n - 1] = in[n - 1];
}
