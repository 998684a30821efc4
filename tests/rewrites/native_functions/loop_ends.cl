// arguments: floats(3 * n, 2, 3), ints(2 * n), n
bool is_far(float guess, float goal) { return fabs(exp2(guess) - goal) > 1e-3f; }

__kernel void test(__global float* x, __global int* counts, int n) {
  int i = get_global_id(0);
  if (i >= n) return;
  float a = 1, b = 1, c = 1;
  for (;;) {
    const float error = exp(a) - x[3 * i];
    if (fabs(error) < 1e-5f) break;
    a -= error / 3;
  }
  while (is_far(b, x[3 * i + 1])) b = (b + log2(x[3 * i + 1])) / 2;
  // This one ends in any case.
  for (int pass = 0; pass < 4 && exp10(c) > 1e-6f; pass++) c /= 2;
  vstore3((float3)(a, b, c), i, x);

  const int last = 9 * exp(-c);
  for (int k = 0; k < last; k++) counts[2 * i]++;
  counts[2 * i + 1] = sqrt((float)(i * i));
}
