// The additions, shared among many work-items. Each keeps 8 * VECTORS independent chains, which
// hide the latency of an addition.
#define CHAINS (8 * VECTORS)

// Gives work-item 0 the sum of `value` over its group, which may be of any size.
double add_over_group(double value, __local double* values) {
  const int id = get_local_id(0);
  values[id] = value;
  for (int count = get_local_size(0); count > 1;) {
    const int kept = (count + 1) / 2;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id + kept < count) values[id] += values[id + kept];
    count = kept;
  }
  return values[id];
}

// Each work-item adds `step` `each` times, and the first `extra` of them once more.
//
// `zero` is 0, which the compiler cannot know. Every chain starts from its own multiple of it: a
// compiler that sees equal chains computes only one of them.
__kernel void add_shares(__global double* partial, long each, int extra, double step, double zero,
                         __local double* values) {
  const int id = get_global_id(0);
  const long count = each + (id < extra);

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
  const double4 four = chains[0].lo + chains[0].hi;
  double sum = (four.x + four.y) + (four.z + four.w);
  for (int left = count % CHAINS; left > 0; --left) sum += step;

  sum = add_over_group(sum, values);
  if (get_local_id(0) == 0) partial[get_group_id(0)] = sum;
}

// Runs as one group.
__kernel void add_partial_sums(__global const double* partial, int count, __global double* total,
                               __local double* values) {
  double sum = 0;
  for (int i = get_local_id(0); i < count; i += get_local_size(0)) sum += partial[i];
  sum = add_over_group(sum, values);
  if (get_local_id(0) == 0) *total = sum;
}
