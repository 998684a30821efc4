// For CPUs. Each work-item takes `block` elements, a multiple of 16, of the matrix as one long row.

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

__kernel void add10(__global const REAL* restrict in, __global REAL* restrict out, uint cells,
                    uint block, uint streams) {
  // A buffer is aligned for every vector type. vload would not let the compiler rely on that.
  __global const REAL16* in16 = (__global const REAL16*)in;
  __global REAL16* out16 = (__global REAL16*)out;
  const uint first = get_global_id(0) * block;
  if (first >= cells) return;
  const uint end = min(first + block, cells);
  if (streams) {
    for (uint v = first / 16; v < end / 16; ++v) STREAM(in16[v] + 10, out16 + v);
  } else {
    for (uint v = first / 16; v < end / 16; ++v) out16[v] = in16[v] + 10;
  }
  for (uint i = end / 16 * 16; i < end; ++i) out[i] = in[i] + 10;
}
