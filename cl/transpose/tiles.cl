// For GPUs. A group of WIDTH x HEIGHT work-items passes a tile of TILE x TILE elements through
// local memory, so that both its reads and its writes run along rows. WIDTH and HEIGHT must divide
// TILE.

__kernel void transpose(__global const REAL* restrict in, __global REAL* restrict out, uint n) {
  // The spare column spreads each column of the tile over all banks of local memory.
  __local REAL tile[TILE][TILE + 1];
  const uint x = get_local_id(0);
  const uint y = get_local_id(1);
  // Groups that run together write neighbouring tiles, and so complete each other's cache lines.
  const uint top = get_group_id(0) * TILE;
  const uint left = get_group_id(1) * TILE;

  // Reads past an edge are clamped, not skipped: with no branch they all go out at once.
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
