void saxpy(float a, const float* restrict x, float* restrict y, int n) {
#pragma omp parallel for
  for (int i = 0; i < n; ++i) y[i] = a * x[i] + y[i];
}
