// For CPUs. Each work-item takes `width` points of one row, sixteen at a time. The rows above it
// are still in the cache. `width` must be a multiple of 16.

// A streaming store goes round the caches, and so spares the read of the line that it overwrites.
// OpenCL C has none, but drivers that are built on Clang take Clang's.
#if defined(__has_builtin) && defined(__x86_64__)
#if __has_builtin(__builtin_nontemporal_store)
#define STREAM(value, address) __builtin_nontemporal_store(value, address)
#endif
#endif
#ifndef STREAM
#define STREAM(value, address) (*(address) = (value))
#endif

// Sixteen elements with the alignment of one. Some drivers split vload16 and vstore16 into parts.
typedef struct __attribute__((packed)) {
  REAL16 lanes;
} Unaligned;

#define LOAD(address) (((__global const Unaligned*)(address))->lanes)
#define MEAN(at) (0.25f * ((LOAD(at - n) + LOAD(at + n)) + (LOAD(at - 1) + LOAD(at + 1))))

// With `streams`, n must be a multiple of 16, so that each store fills whole cache lines.
__kernel void relax(__global const REAL* restrict in, __global REAL* restrict out, int n, int width,
                    int streams) {
  const int pieces = (n + width - 1) / width;
  const int y = (int)get_global_id(0) / pieces;
  if (y >= n) return;
  const int left = (int)get_global_id(0) % pieces * width;
  const int right = min(left + width, n);
  in += y * n;
  out += y * n;
  int x = left;
  if (y == 0 || y == n - 1) {
    for (; x < right; ++x) out[x] = in[x];
  } else if (streams) {
    for (; x < right; x += 16) {
      REAL16 mean = MEAN(in + x);
      if (x == 0) mean.s0 = in[0];
      if (x == n - 16) mean.sf = in[n - 1];
      STREAM(mean, (__global REAL16*)(out + x));
    }
  } else {
    for (; x + 16 <= right; x += 16) ((__global Unaligned*)(out + x))->lanes = MEAN(in + x);
    for (; x < right; ++x) out[x] = 0.25f * ((in[x - n] + in[x + n]) + (in[x - 1] + in[x + 1]));
    // The loops start at the edge to keep their stores aligned, so it is put right here.
    if (left == 0) out[0] = in[0];
    if (right == n) out[n - 1] = in[n - 1];
  }
}
