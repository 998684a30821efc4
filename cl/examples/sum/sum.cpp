// It adds in doubles, so that its own rounding does not count against the kernel.
void sum(const float* values, int count, float* total) {
  double running = 0;
#pragma omp parallel for simd reduction(+ : running)
  for (int i = 0; i < count; ++i) running += values[i];
  *total = static_cast<float>(running);
}
