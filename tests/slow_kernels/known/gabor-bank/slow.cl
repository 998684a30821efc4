// Responses of a padded image to a bank of Gabor filters, one orientation for each plane.
inline float gabor(int dx, int dy, float c, float s, float sigma, float wavelength)
{
    float along = dx * c + dy * s;
    float across = dy * c - dx * s;
    float envelope = exp(-(along * along + 0.25f * across * across) / (2.0f * sigma * sigma));
    return envelope * cos(2.0f * M_PI_F * along / wavelength);
}

__kernel void respond(__global const float *image, __global float *response, int w, int h,
                      int radius, float sigma, float wavelength)
{
    int x = get_global_id(0), y = get_global_id(1), plane = get_global_id(2);
    float angle = M_PI_F * plane / get_global_size(2);
    float c = cos(angle), s = sin(angle);
    int side = 2 * radius + 1, pitch = w + 2 * radius;
    if (x >= w || y >= h)
        return;
    float sum = 0.0f;
    for (int v = 0; v < side; v++) {
        for (int u = 0; u < side; u++) {
            float weight = gabor(u - radius, v - radius, c, s, sigma, wavelength);
            sum += weight * image[(y + v) * pitch + x + u];
        }
    }
    response[(plane * h + y) * w + x] = sum;
}
