// All three layers in one launch, for GPUs. A group takes TILE samples and keeps their first layer
// in local memory. The second layer is then a matrix product, cut into 64 register tiles of SAMPLES
// samples by 8 neurons: one for each work-item if GROUP is 64, though any GROUP gives the right
// result.
//
// Needs INPUTS = 4 and WIDTH = 64.
#define SAMPLES (32 / REAL_BYTES)
#define TILE (8 * SAMPLES)
#define ROW (WIDTH / 4)  // vectors in a row of weights

// Vectors `part` and `part + 8` of a row, so that neighbouring work-items read neighbouring memory.
REAL8 eight_of(__global const REAL4* row, int part) { return (REAL8)(row[part], row[part + 8]); }

__kernel void infer(__global const REAL4* restrict x, __global const REAL4* restrict w1,
                    __global const REAL4* restrict b1, __global const REAL4* restrict w2,
                    __global const REAL4* restrict b2, __global const REAL4* restrict w3,
                    __global const REAL* restrict b3, __global REAL* restrict y, int n) {
  __local REAL hidden[WIDTH][TILE] __attribute__((aligned(32)));
  __local REAL parts[8][TILE + 4];  // padded against bank conflicts
  const uint id = get_local_id(0);
  const int first = get_group_id(0) * TILE;

  for (uint task = id; task < ROW * TILE; task += GROUP) {
    const int s = task % TILE;
    const int v = task / TILE;
    const REAL4 in = x[min(first + s, n - 1)];
    const REAL4 sums =
        b1[v] + in.x * w1[v] + in.y * w1[ROW + v] + in.z * w1[2 * ROW + v] + in.w * w1[3 * ROW + v];
    const REAL4 neurons = max(sums, (REAL)0);
    hidden[4 * v][s] = neurons.x;
    hidden[4 * v + 1][s] = neurons.y;
    hidden[4 * v + 2][s] = neurons.z;
    hidden[4 * v + 3][s] = neurons.w;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint task = id; task < 64; task += GROUP) {
    const int part = task % 8;
    const int top = task / 8 * SAMPLES;
    REAL8 sums[SAMPLES];
#pragma unroll
    for (int s = 0; s < SAMPLES; ++s) sums[s] = eight_of(b2, part);
#pragma unroll 8
    for (int k = 0; k < WIDTH; ++k) {
      const REAL8 weights = eight_of(w2 + k * ROW, part);
#pragma unroll
      for (int s = 0; s < SAMPLES; ++s) sums[s] += hidden[k][top + s] * weights;
    }
    const REAL8 weights = eight_of(w3, part);
#pragma unroll
    for (int s = 0; s < SAMPLES; ++s) {
      const REAL8 neurons = max(sums[s], (REAL)0);
      const REAL4 terms = neurons.lo * weights.lo + neurons.hi * weights.hi;
      parts[part][top + s] = (terms.x + terms.y) + (terms.z + terms.w);
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int s = id; s < TILE && first + s < n; s += GROUP) {
    REAL sum = b3[0];
    for (int part = 0; part < 8; ++part) sum += parts[part][s];
    y[first + s] = max(sum, (REAL)0);
  }
}
