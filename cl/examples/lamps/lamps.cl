// The light that falls on each point of a floor. A lamp is its x, y, height and power.
__kernel void light(__global const float4* lamps, int count, __global float* brightness) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  float sum = 0.0f;
  for (int i = 0; i < count; ++i) {
    float4 lamp = lamps[i];
    float dx = lamp.x - x, dy = lamp.y - y;
    float squared = dx * dx + dy * dy + lamp.z * lamp.z;
    sum += lamp.w * lamp.z * pow(squared, -1.5f);
  }
  brightness[y * get_global_size(0) + x] = sum;
}
