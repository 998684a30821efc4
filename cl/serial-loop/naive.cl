// One work-item, and one chain in which each addition waits for the one before.
__kernel void add_in_order(__global double* sum, long n, double step) {
  double v = 0;
  // Intel's CPU runtime would otherwise split the chain, and get another sum.
#pragma clang loop vectorize(disable) interleave(disable)
  for (long i = 0; i < n; ++i) v += step;
  *sum = v;
}
