// For CPUs. Each work-item takes `block` elements, a multiple of 16.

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

__kernel void add(__global const REAL* restrict a, __global const REAL* restrict b,
                  __global REAL* restrict c, uint n, uint block, uint streams) {
  // A buffer is aligned for every vector type. vload would not let the compiler rely on that.
  __global const REAL16* a16 = (__global const REAL16*)a;
  __global const REAL16* b16 = (__global const REAL16*)b;
  __global REAL16* c16 = (__global REAL16*)c;
  const uint first = get_global_id(0) * block;
  if (first >= n) return;
  const uint end = min(first + block, n);
  if (streams) {
    for (uint v = first / 16; v < end / 16; ++v) STREAM(a16[v] + b16[v], c16 + v);
  } else {
    for (uint v = first / 16; v < end / 16; ++v) c16[v] = a16[v] + b16[v];
  }
  for (uint i = end / 16 * 16; i < end; ++i) c[i] = a[i] + b[i];
}
