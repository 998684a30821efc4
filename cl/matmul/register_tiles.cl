// C = A·B for CPUs: no local memory and no barrier. A work-item is a whole core's task. It
// computes one block of C, a tile at a time, and each tile's sums stay in vector registers.
//
// A tile is TILE_ROWS rows high and TILE_VECTORS registers wide.

#if WIDE || defined(__AVX512F__)
#define VECTOR_BYTES 64
#define TILE_VECTORS 4
#else
#define VECTOR_BYTES 32
#define TILE_VECTORS 2
#endif
#define LANES (VECTOR_BYTES / REAL_BYTES)
#define TILE_COLUMNS (TILE_VECTORS * LANES)

// realv is a macro, since checking an argument against a typedef would cost a second build.
#if LANES == 16
#define realv REAL16
#define load_vector vload16
#define store_vector vstore16
#elif LANES == 8
#define realv REAL8
#define load_vector vload8
#define store_vector vstore8
#else
#define realv REAL4
#define load_vector vload4
#define store_vector vstore4
#endif

// These two touch only the first `count` elements, for vectors that overhang a matrix's edge.
realv load_part(__global const REAL* from, int count) {
  REAL lanes[LANES];
  for (int lane = 0; lane < LANES; ++lane) lanes[lane] = lane < count ? from[lane] : 0;
  return load_vector(0, lanes);
}

void store_part(realv value, __global REAL* to, int count) {
  REAL lanes[LANES];
  store_vector(value, 0, lanes);
  for (int lane = 0; lane < min(count, LANES); ++lane) to[lane] = lanes[lane];
}

// Cuts B into panels one tile wide, each stored row after row and padded with zeros, so that the
// inner loop reads consecutive, aligned vectors. A work-item copies `rows` rows.
__kernel void pack_b(__global const REAL* b, __global realv* panels, int n, int rows) {
  const int first = get_global_id(0) * rows;
  for (int column = 0; column < n; column += TILE_COLUMNS) {
    __global realv* panel = panels + (size_t)column * n / LANES;
    for (int k = first; k < min(first + rows, n); ++k) {
      for (int j = 0; j < TILE_VECTORS; ++j) {
        const int count = n - column - j * LANES;
        __global const REAL* from = b + k * n + column + j * LANES;
        panel[k * TILE_VECTORS + j] =
            count >= LANES ? load_vector(0, from) : load_part(from, count);
      }
    }
  }
}

// Adds `depth` terms to each sum of the tile whose first element is *c, or starts the sums afresh.
// Only `rows` by `columns` of the tile lie inside C.
void multiply_tile(__global const REAL* a, __global const realv* panel, __global REAL* c, int n,
                   int depth, int rows, int columns, bool afresh) {
  __global const REAL* a_rows[TILE_ROWS];
  realv sums[TILE_ROWS][TILE_VECTORS];
#pragma unroll
  for (int i = 0; i < TILE_ROWS; ++i) {
    a_rows[i] = a + min(i, rows - 1) * n;  // Rows past the edge repeat the last, and are dropped.
#pragma unroll
    for (int j = 0; j < TILE_VECTORS; ++j) sums[i][j] = 0;
  }

  for (int k = 0; k < depth; ++k) {
#pragma unroll
    for (int i = 0; i < TILE_ROWS; ++i) {
#pragma unroll
      for (int j = 0; j < TILE_VECTORS; ++j) sums[i][j] += a_rows[i][k] * panel[j];
    }
    panel += TILE_VECTORS;
  }

  // The loops below have run-time bounds. Indexing `sums` there would keep it out of registers.
  realv tile[TILE_ROWS][TILE_VECTORS];
#pragma unroll
  for (int i = 0; i < TILE_ROWS; ++i) {
#pragma unroll
    for (int j = 0; j < TILE_VECTORS; ++j) tile[i][j] = sums[i][j];
  }
  for (int i = 0; i < min(rows, TILE_ROWS); ++i) {
    for (int j = 0; j < TILE_VECTORS; ++j) {
      const int count = columns - j * LANES;
      __global REAL* to = c + i * n + j * LANES;
      if (count >= LANES) {
        store_vector(afresh ? tile[i][j] : tile[i][j] + load_vector(0, to), 0, to);
      } else {
        store_part(afresh ? tile[i][j] : tile[i][j] + load_part(to, count), to, count);
      }
    }
  }
}

// A block is block_rows by block_columns, both whole tiles. Its sums are taken `step` terms at a
// time, so that one tile's rows of A stay in the first-level cache and the block's part of B in
// the second.
__kernel void multiply(__global const REAL* a, __global const realv* panels, __global REAL* c,
                       int n, int block_rows, int block_columns, int step) {
  const int top = get_global_id(0) * block_rows;
  const int left = get_global_id(1) * block_columns;
  for (int k = 0; k < n; k += step) {
    for (int row = top; row < min(top + block_rows, n); row += TILE_ROWS) {
      for (int column = left; column < min(left + block_columns, n); column += TILE_COLUMNS) {
        __global const realv* panel = panels + (size_t)column * n / LANES + k * TILE_VECTORS;
        multiply_tile(a + row * n + k, panel, c + row * n + column, n, min(step, n - k), n - row,
                      n - column, k == 0);
      }
    }
  }
}
