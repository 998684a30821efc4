// One vector of VECTOR_BYTES (16, 32 or 64) a work-item, with the matrix taken as one long row.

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

__kernel void add10(__global const REAL* restrict in, __global REAL* restrict out, uint cells) {
  const uint first = get_global_id(0) * LANES;
  if (first + LANES <= cells) {
    // A buffer is aligned for every vector type. vload would not let the compiler rely on that.
    *(__global Vector*)(out + first) = *(__global const Vector*)(in + first) + 10;
  } else {
    for (uint i = first; i < cells; ++i) out[i] = in[i] + 10;
  }
}
