// All three layers in one launch, for GPUs. A work-item keeps the second layer's sums for SAMPLES
// samples in registers, and adds each neuron of the first layer to them as soon as it has it.
// All work-items read the same weight at the same time, which the cache serves in one go.
//
// Needs INPUTS = 4, and a WIDTH that 16 divides.
#define SAMPLES (8 / REAL_BYTES)
#define VECTORS (WIDTH / 16)

REAL add_lanes(REAL16 v) {
  const REAL4 quarter = (v.lo.lo + v.lo.hi) + (v.hi.lo + v.hi.hi);
  return (quarter.x + quarter.y) + (quarter.z + quarter.w);
}

__kernel void infer(__global const REAL4* restrict x, __global const REAL* restrict w1,
                    __global const REAL* restrict b1, __global const REAL16* restrict w2,
                    __global const REAL16* restrict b2, __global const REAL16* restrict w3,
                    __global const REAL* restrict b3, __global REAL* restrict y, int n) {
  const int first = get_global_id(0) * SAMPLES;
  if (first >= n) return;

  REAL4 in[SAMPLES];
  REAL16 sums[SAMPLES][VECTORS];
#pragma unroll
  for (int s = 0; s < SAMPLES; ++s) {
    in[s] = x[min(first + s, n - 1)];
#pragma unroll
    for (int v = 0; v < VECTORS; ++v) sums[s][v] = b2[v];
  }

#pragma unroll 4
  for (int k = 0; k < WIDTH; ++k) {
#pragma unroll
    for (int s = 0; s < SAMPLES; ++s) {
      const REAL sum = b1[k] + in[s].x * w1[k] + in[s].y * w1[WIDTH + k] +
                       in[s].z * w1[2 * WIDTH + k] + in[s].w * w1[3 * WIDTH + k];
      const REAL hidden = max(sum, (REAL)0);
#pragma unroll
      for (int v = 0; v < VECTORS; ++v) sums[s][v] += hidden * w2[k * VECTORS + v];
    }
  }

#pragma unroll
  for (int s = 0; s < SAMPLES; ++s) {
    REAL16 out = 0;
#pragma unroll
    for (int v = 0; v < VECTORS; ++v) out += max(sums[s][v], (REAL)0) * w3[v];
    if (first + s < n) y[first + s] = max(add_lanes(out) + b3[0], (REAL)0);
  }
}
