// For CPUs. Each work-item turns a patch of `side` x `side` elements, in blocks of 16 x 16 that it
// holds in SIMD registers. `side` must be a multiple of 16.

// Sixteen elements with the alignment of one. Some drivers split vload16 and vstore16 into parts.
typedef struct __attribute__((packed)) {
  REAL16 lanes;
} Unaligned;

static void transpose_block(__global const REAL* in, __global REAL* out, size_t n) {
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
#pragma unroll
  for (int i = 0; i < 16; ++i) ((__global Unaligned*)(out + i * n))->lanes = rows[i];
}

__kernel void transpose(__global const REAL* restrict in, __global REAL* restrict out, uint n,
                        uint side) {
  const uint top = get_global_id(0) * side;
  const uint left = get_global_id(1) * side;
  for (uint column = left; column < min(left + side, n); column += 16) {
    for (uint row = top; row < min(top + side, n); row += 16) {
      if (row + 16 <= n && column + 16 <= n) {
        transpose_block(in + row * n + column, out + column * n + row, n);
        continue;
      }
      for (uint x = column; x < min(column + 16, n); ++x) {
        for (uint y = row; y < min(row + 16, n); ++y) out[x * n + y] = in[y * n + x];
      }
    }
  }
}
