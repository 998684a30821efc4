// A tile of 16 x ROWS pixels a work-item, for CPUs. Each row is one vector, and the rows are
// independent chains that hide the latency of a multiply-add.
//
// As in pixels.cl, escape is tested once a burst. BURST must divide STEPS.
#define ROWS (16 / REAL_BYTES)
#define BURST 10

// Writes the first `count` pixels of a row of the tile, or all 16.
void store_row(__global uint* pixels, int16 inside, int count) {
  const uint red = as_uint((uchar4)(255, 0, 0, 255));
  const uint black = as_uint((uchar4)(0, 0, 0, 255));
  const uint16 colours = inside ? (uint16)red : (uint16)black;
  if (count >= 16) {
    vstore16(colours, 0, pixels);
  } else {
    uint lanes[16];
    vstore16(colours, 0, lanes);
    for (int lane = 0; lane < count; ++lane) pixels[lane] = lanes[lane];
  }
}

__kernel void julia(__global uchar4* image, int n, REAL zoom, REAL c_re, REAL c_im) {
  const int left = get_global_id(0) * 16;
  const int top = get_global_id(1) * ROWS;
  if (left >= n || top >= n) return;

  const REAL centre = (REAL)n / 2;
  const REAL16 x = (REAL)left + (REAL16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  REAL16 re[ROWS];
  REAL16 im[ROWS];
#pragma unroll
  for (int row = 0; row < ROWS; ++row) {
    re[row] = zoom * (centre - x) / centre;
    im[row] = zoom * (centre - (top + row)) / centre;
  }

  for (int done = 0; done < STEPS; done += BURST) {
    for (int step = 0; step < BURST; ++step) {
#pragma unroll
      for (int row = 0; row < ROWS; ++row) {
        const REAL16 next_re = re[row] * re[row] + (c_re - im[row] * im[row]);
        im[row] = (re[row] + re[row]) * im[row] + c_im;
        re[row] = next_re;
      }
    }
    REAL16 nearest = ESCAPE + 1;
#pragma unroll
    for (int row = 0; row < ROWS; ++row) {
      const REAL16 norm = re[row] * re[row] + im[row] * im[row];
      nearest = norm < nearest ? norm : nearest;
    }
    if (!any(nearest <= ESCAPE)) break;
  }

#pragma unroll
  for (int row = 0; row < ROWS; ++row) {
    const int16 inside = convert_int16(re[row] * re[row] + im[row] * im[row] <= ESCAPE);
    const size_t first = (size_t)(top + row) * n + left;
    if (top + row < n) store_row((__global uint*)image + first, inside, n - left);
  }
}
