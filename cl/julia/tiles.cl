// For CPUs. A work-item draws 16 x `height` pixels, in tiles of ROWS rows. Each row is one vector,
// and the rows are independent chains that hide the latency of a multiply-add.
//
// As in pixels.cl, escape is tested once a burst. BURST must divide STEPS.
#if defined(__AVX__) && !defined(__AVX512F__)
#define ROWS (8 / REAL_BYTES)  // more would not fit the registers
#else
#define ROWS (16 / REAL_BYTES)
#endif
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

// `any` would do, but PoCL's has a branch for every other lane.
REAL least_of(REAL16 v) {
  const REAL8 eight = v.lo < v.hi ? v.lo : v.hi;
  const REAL4 four = eight.lo < eight.hi ? eight.lo : eight.hi;
  const REAL2 two = four.lo < four.hi ? four.lo : four.hi;
  return two.x < two.y ? two.x : two.y;
}

void draw_tile(__global uchar4* image, int n, int left, int top, REAL scale, REAL c_re, REAL c_im) {
  const REAL centre = (REAL)n / 2;
  const REAL16 x = (REAL)left + (REAL16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  REAL16 re[ROWS];
  REAL16 im[ROWS];
#pragma unroll
  for (int row = 0; row < ROWS; ++row) {
    re[row] = scale * (centre - x);
    im[row] = scale * (centre - (top + row));
  }

  for (int done = 0; done < STEPS; done += BURST) {
#ifdef __AVX__  // It spares copies between registers, but other compilers take long over it.
#pragma unroll
#endif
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
    if (least_of(nearest) > ESCAPE) break;
  }

#pragma unroll
  for (int row = 0; row < ROWS; ++row) {
    const int16 inside = convert_int16(re[row] * re[row] + im[row] * im[row] <= ESCAPE);
    const size_t first = (size_t)(top + row) * n + left;
    if (top + row < n) store_row((__global uint*)image + first, inside, n - left);
  }
}

// A thread is handed many neighbouring work-items at once, and the middle of the image costs most.
// So neighbours take bands of rows from all over it.
int band_of_item(void) {
  const int id = get_global_id(1);
  return id * 7 % 16 * (get_global_size(1) / 16) + id / 16;
}

// `height` must be a multiple of ROWS, and the range's second side a multiple of 16.
__kernel void julia(__global uchar4* image, int n, int height, REAL zoom, REAL c_re, REAL c_im) {
  const int left = get_global_id(0) * 16;
  const int first = band_of_item() * height;
  if (left >= n) return;
  const REAL scale = zoom / ((REAL)n / 2);
  for (int top = first; top < min(first + height, n); top += ROWS) {
    draw_tile(image, n, left, top, scale, c_re, c_im);
  }
}
