// Streams through memory on a CPU: see memory.toml. Each work-item makes all passes over a piece
// of its own, which so stays in one core's cache if it fits.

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

__kernel void stream(__global const uint16* restrict data, __global uint* restrict out, uint words,
                     uint streams, uint passes) {
  const ulong pairs = words / 32;
  const uint begin = 2 * (pairs * get_global_id(0) / get_global_size(0));
  const uint end = 2 * (pairs * (get_global_id(0) + 1) / get_global_size(0));
  const size_t half_piece = (end - begin) / 2;
  // A read takes its two runs from the halves of the data, so each goes on in the next piece.
  __global const uint16* a = data + (streams == 1 ? begin / 2 : begin);
  __global const uint16* b = a + (streams == 1 ? pairs : 2 * pairs);
  __global uint16* c = (__global uint16*)out + (streams == 1 ? 0 : begin);

  uint16 sum = 0;
  for (uint pass = 0; pass < passes; ++pass) {
    if (streams == 1) {
      // Two runs at once keep more lines in flight than one.
#pragma unroll 4
      for (size_t i = 0; i < half_piece; ++i) sum += a[i] + b[i];
    } else if (streams == 2) {
#pragma unroll 4
      for (size_t i = 0; i < 2 * half_piece; ++i) {
        STREAM(a[i], c + i);
        sum += a[i];
      }
    } else if (passes == 1) {  // Such a set is too large to keep its output in a cache.
#pragma unroll 4
      for (size_t i = 0; i < 2 * half_piece; ++i) {
        const uint16 value = a[i] + b[i];
        STREAM(value, c + i);
        sum += value;
      }
    } else {
#pragma unroll 4
      for (size_t i = 0; i < 2 * half_piece; ++i) sum += c[i] = a[i] + b[i];
    }
  }

  const uint8 eight = sum.lo + sum.hi;
  const uint4 four = eight.lo + eight.hi;
  out[(streams == 1 ? 0 : words) + get_global_id(0)] = four.x + four.y + four.z + four.w;
}
