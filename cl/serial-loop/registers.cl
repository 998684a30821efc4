// For CPUs. Each work-item makes `share` of the additions, in as many independent chains as the
// SIMD registers hold. A second launch of one item adds up the shares, unless there is only one.
#ifdef __AVX512F__
#define VECTORS 12
#else
#define VECTORS 7  // 14 of AVX2's 16 registers
#endif
#define CHAINS (8 * VECTORS)

static double sum_of_lanes(double8 v) {
  const double4 four = v.lo + v.hi;
  return (four.x + four.y) + (four.z + four.w);
}

// `zero` is 0, which the compiler cannot know. Every chain starts from its own multiple of it: a
// compiler that sees equal chains computes only one of them.
__kernel void add_shares(__global double* partial, __global double* total, long n, int share,
                         double step, double zero) {
  const long id = get_global_id(0);
  if (id * share >= n) return;
  const int count = min(n - id * share, (long)share);

  double8 chains[VECTORS];
#pragma unroll
  for (int v = 0; v < VECTORS; ++v) {
    chains[v] = zero * ((double)(id + 8 * v) + (double8)(0, 1, 2, 3, 4, 5, 6, 7));
  }
  for (int rounds = count / CHAINS; rounds > 0; --rounds) {
#pragma unroll
    for (int v = 0; v < VECTORS; ++v) chains[v] += step;
  }
#pragma unroll
  for (int v = 1; v < VECTORS; ++v) chains[0] += chains[v];
  double sum = sum_of_lanes(chains[0]);
  for (int left = count % CHAINS; left > 0; --left) sum += step;
  (n <= share ? total : partial)[id] = sum;
}

__kernel void add_partial_sums(__global const double* partial, int count, __global double* total) {
  if (get_global_id(0) > 0) return;
  double8 sums = 0;
  for (int v = 0; v < count / 8; ++v) sums += ((__global const double8*)partial)[v];
  double sum = sum_of_lanes(sums);
  for (int i = count / 8 * 8; i < count; ++i) sum += partial[i];
  *total = sum;
}
