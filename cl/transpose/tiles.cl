// For GPUs. A group of WIDTH x HEIGHT work-items passes a tile of TILE x TILE elements through
// local memory, so that both its reads and its writes run along rows. WIDTH and HEIGHT must divide
// TILE.

// The spare column spreads each column of the tile over all banks of local memory.
typedef REAL TileRow[TILE + 1];

// Reads past an edge are clamped, not skipped: with no branch they all go out at once.
void move_elements(__global const REAL* restrict in, __global REAL* restrict out, uint n, uint top,
                   uint left, __local TileRow* tile) {
  const uint x = get_local_id(0);
  const uint y = get_local_id(1);
#pragma unroll
  for (uint row = 0; row < TILE; row += HEIGHT) {
#pragma unroll
    for (uint column = 0; column < TILE; column += WIDTH) {
      tile[row + y][column + x] = in[min(top + row + y, n - 1) * n + min(left + column + x, n - 1)];
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (uint row = 0; row < TILE; row += HEIGHT) {
#pragma unroll
    for (uint column = 0; column < TILE; column += WIDTH) {
      if (left + row + y < n && top + column + x < n) {
        out[(left + row + y) * n + top + column + x] = tile[column + x][row + y];
      }
    }
  }
}

// The same with four elements at a time, which needs rows of whole vectors.
void move_vectors(__global const REAL4* restrict in, __global REAL4* restrict out, uint n, uint top,
                  uint left, __local TileRow* tile) {
  const uint item = get_local_id(1) * WIDTH + get_local_id(0);
#pragma unroll
  for (uint first = 0; first < TILE * TILE; first += 4 * WIDTH * HEIGHT) {
    const uint row = (first + 4 * item) / TILE;
    const uint column = (first + 4 * item) % TILE;
    const REAL4 four = in[(min(top + row, n - 1) * n + min(left + column, n - 4)) / 4];
    vstore4(four, 0, &tile[row][column]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (uint first = 0; first < TILE * TILE; first += 4 * WIDTH * HEIGHT) {
    const uint column = (first + 4 * item) / TILE;
    const uint row = (first + 4 * item) % TILE;
    if (left + column < n && top + row < n) {
      out[((left + column) * n + top + row) / 4] = (REAL4)(
          tile[row][column], tile[row + 1][column], tile[row + 2][column], tile[row + 3][column]);
    }
  }
}

__kernel void transpose(__global const REAL* restrict in, __global REAL* restrict out, uint n) {
  __local TileRow tile[TILE];
  // Groups that run together write neighbouring tiles, and so complete each other's cache lines.
  const uint top = get_group_id(0) * TILE;
  const uint left = get_group_id(1) * TILE;
#if TILE * TILE % (4 * WIDTH * HEIGHT) == 0
  if (n % 4 == 0) {
    move_vectors((__global const REAL4*)in, (__global REAL4*)out, n, top, left, tile);
    return;
  }
#endif
  move_elements(in, out, n, top, left, tile);
}
