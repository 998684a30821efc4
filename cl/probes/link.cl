// Hands the input back, so that both copies can be checked. On one word, its time is that of an
// empty launch.
__kernel void echo(__global const uint* in, __global uint* out, uint n) {
  const size_t i = get_global_id(0);
  if (i < n) out[i] = in[i];
}
