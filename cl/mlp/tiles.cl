// All three layers in one launch, for CPUs. A work-item takes SAMPLES samples. It keeps their first
// layer in private memory, and works out the second in register tiles of SAMPLES x VECTORS vectors,
// so that each weight that it loads is used SAMPLES times.
//
// VECTORS * LANES must divide WIDTH. The outer loops are kept rolled, or NVIDIA's compiler spends
// seconds on them.
#if WIDE || defined(__AVX512F__)
#define VECTORS 4
#else
#define VECTORS 1
#endif
#if REAL_BYTES == 4
#define VECTOR REAL16
#define FOLD_TO_8(v) (v.lo + v.hi)
#else
#define VECTOR REAL8
#define FOLD_TO_8(v) (v)
#endif
#define LANES (64 / REAL_BYTES)
#define ROW (WIDTH / LANES)  // vectors in a row of weights

VECTOR relu(VECTOR v) { return v > 0 ? v : 0; }

REAL add_lanes(VECTOR v) {
  const REAL8 eight = FOLD_TO_8(v);
  const REAL4 four = eight.lo + eight.hi;
  const REAL2 two = four.lo + four.hi;
  return two.x + two.y;
}

__kernel void infer(__global const REAL* restrict x, __global const VECTOR* restrict w1,
                    __global const VECTOR* restrict b1, __global const VECTOR* restrict w2,
                    __global const VECTOR* restrict b2, __global const VECTOR* restrict w3,
                    __global const REAL* restrict b3, __global REAL* restrict y, int n) {
  const int first = get_global_id(0) * SAMPLES;
  if (first >= n) return;

  union {
    VECTOR vectors[ROW];
    REAL neurons[WIDTH];
  } hidden[SAMPLES];
  VECTOR out[SAMPLES];
#pragma unroll 1
  for (int s = 0; s < SAMPLES; ++s) {
    __global const REAL* in = x + min(first + s, n - 1) * INPUTS;
#pragma unroll
    for (int v = 0; v < ROW; ++v) {
      VECTOR sum = b1[v];
#pragma unroll
      for (int k = 0; k < INPUTS; ++k) sum += in[k] * w1[k * ROW + v];
      hidden[s].vectors[v] = relu(sum);
    }
    out[s] = 0;
  }

#pragma unroll 1
  for (int column = 0; column < ROW; column += VECTORS) {
    VECTOR sums[SAMPLES][VECTORS];
#pragma unroll
    for (int s = 0; s < SAMPLES; ++s) {
#pragma unroll
      for (int v = 0; v < VECTORS; ++v) sums[s][v] = b2[column + v];
    }
#pragma unroll 1
    for (int k = 0; k < WIDTH; ++k) {
#pragma unroll
      for (int s = 0; s < SAMPLES; ++s) {
#pragma unroll
        for (int v = 0; v < VECTORS; ++v) {
          sums[s][v] += hidden[s].neurons[k] * w2[k * ROW + column + v];
        }
      }
    }
#pragma unroll
    for (int s = 0; s < SAMPLES; ++s) {
#pragma unroll
      for (int v = 0; v < VECTORS; ++v) out[s] += relu(sums[s][v]) * w3[column + v];
    }
  }

  for (int s = 0; s < SAMPLES && first + s < n; ++s) {
    y[first + s] = max(add_lanes(out[s]) + b3[0], (REAL)0);
  }
}
