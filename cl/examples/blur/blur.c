enum { channels = 4 };

static inline int column(const unsigned char* above, const unsigned char* row,
                         const unsigned char* below, int i) {
  return above[i] + 2 * row[i] + below[i];
}

// An image comes as its stored channels, pixel after pixel and row after row. There is no sampler,
// so the function repeats the edge itself.
void blur(const unsigned char* restrict photo, unsigned char* restrict blurred, int n) {
  const int length = channels * n;
#pragma omp parallel for
  for (long y = 0; y < n; ++y) {
    const unsigned char* row = photo + y * length;
    const unsigned char* above = y > 0 ? row - length : row;
    const unsigned char* below = y < n - 1 ? row + length : row;
    unsigned char* out = blurred + y * length;
    for (int i = channels; i < length - channels; ++i) {
      out[i] = (column(above, row, below, i - channels) + 2 * column(above, row, below, i) +
                column(above, row, below, i + channels) + 8) / 16;
    }
    for (int first = 0; first < channels; ++first) {
      const int last = length - channels + first;
      out[first] = (3 * column(above, row, below, first) +
                    column(above, row, below, first + channels) + 8) / 16;
      out[last] = (3 * column(above, row, below, last) +
                   column(above, row, below, last - channels) + 8) / 16;
    }
  }
}
