// One vector of VECTOR_BYTES (16, 32 or 64) a work-item. Wide loads keep more bytes in flight on
// a GPU, and fill a CPU's SIMD registers.

#define LANES (VECTOR_BYTES / REAL_BYTES)
#if LANES == 2
typedef REAL2 Vector;
#elif LANES == 4
typedef REAL4 Vector;
#elif LANES == 8
typedef REAL8 Vector;
#else
typedef REAL16 Vector;
#endif

__kernel void add(__global const REAL* restrict a, __global const REAL* restrict b,
                  __global REAL* restrict c, uint n) {
  const uint first = get_global_id(0) * LANES;
  if (first + LANES <= n) {
    // A buffer is aligned for every vector type. vload would not let the compiler rely on that.
    *(__global Vector*)(c + first) =
        *(__global const Vector*)(a + first) + *(__global const Vector*)(b + first);
  } else {
    for (uint i = first; i < n; ++i) c[i] = a[i] + b[i];
  }
}
