// arguments: floats(n, 0.1, 9), floats(3 * n), n
// tolerance: 1e-3
// On the axis the cosine is 1, and a hair more has no angle.
__kernel void test(__global const float* z, __global float* y, int n) {
  int i = get_global_id(0);
  if (i >= n) return;
  const float square = z[i] * z[i];
  const float cosine = z[i] / sqrt(square);
  y[3 * i] = acos(z[i] / sqrt(square));
  y[3 * i + 1] = sqrt(1 - cosine * cosine);
  y[3 * i + 2] = asin(clamp(0.5f * z[i] / sqrt(square), -1.0f, 1.0f));
}
