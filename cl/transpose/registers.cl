// For CPUs. Each work-item turns a patch of `width` x `height` elements, in blocks of 16 x 16 that
// it holds in SIMD registers. Both must be multiples of 16. The work-items go down the matrix in
// bands of `abreast` patches.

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

static void transpose_block(__global const REAL* in, __global REAL* out, size_t n, bool streams) {
  REAL16 rows[16], parted[16];
#pragma unroll
  for (int i = 0; i < 16; ++i) rows[i] = ((__global const Unaligned*)(in + i * n))->lanes;
  // Parting even from odd elements rotates the eight bits of an element's index by one. Four
  // rotations exchange its row with its column.
#pragma unroll
  for (int rotation = 0; rotation < 4; ++rotation) {
#pragma unroll
    for (int i = 0; i < 8; ++i) {
      parted[i] = (REAL16)(rows[2 * i].even, rows[2 * i + 1].even);
      parted[i + 8] = (REAL16)(rows[2 * i].odd, rows[2 * i + 1].odd);
    }
#pragma unroll
    for (int i = 0; i < 16; ++i) rows[i] = parted[i];
  }
  if (streams) {
#pragma unroll
    for (int i = 0; i < 16; ++i) STREAM(rows[i], (__global REAL16*)(out + i * n));
  } else {
#pragma unroll
    for (int i = 0; i < 16; ++i) ((__global Unaligned*)(out + i * n))->lanes = rows[i];
  }
}

// With `streams`, n must be a multiple of 16, so that each store fills whole cache lines.
__kernel void transpose(__global const REAL* restrict in, __global REAL* restrict out, uint n,
                        uint width, uint height, uint abreast, uint streams) {
  const uint id = get_global_id(0);
  const uint top = id / abreast * height;
  const uint left = (get_global_id(1) * abreast + id % abreast) * width;
  if (streams) {
    // The order of writes no longer matters, so the reads run along rows.
    for (uint row = top; row < min(top + height, n); row += 16) {
      for (uint column = left; column < min(left + width, n); column += 16) {
        transpose_block(in + row * n + column, out + column * n + row, n, true);
      }
    }
    return;
  }
  for (uint column = left; column < min(left + width, n); column += 16) {
    for (uint row = top; row < min(top + height, n); row += 16) {
      if (row + 16 <= n && column + 16 <= n) {
        transpose_block(in + row * n + column, out + column * n + row, n, false);
        continue;
      }
      for (uint x = column; x < min(column + 16, n); ++x) {
        for (uint y = row; y < min(row + 16, n); ++y) out[x * n + y] = in[y * n + x];
      }
    }
  }
}
