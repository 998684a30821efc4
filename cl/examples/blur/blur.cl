// A 3x3 blur with the weights 1 2 1 along each axis. A linear read at a pixel's corner is the mean
// of the four pixels that meet there, so four reads take the place of nine.
__kernel void blur(__read_only image2d_t photo, sampler_t sampler, __write_only image2d_t blurred) {
  const int2 pixel = (int2)(get_global_id(0), get_global_id(1));
  if (any(pixel >= get_image_dim(blurred))) return;
  const float2 corner = convert_float2(pixel);
  const float4 sum = read_imagef(photo, sampler, corner) +
                     read_imagef(photo, sampler, corner + (float2)(1.0f, 0.0f)) +
                     read_imagef(photo, sampler, corner + (float2)(0.0f, 1.0f)) +
                     read_imagef(photo, sampler, corner + (float2)(1.0f, 1.0f));
  write_imagef(blurred, pixel, 0.25f * sum);
}
