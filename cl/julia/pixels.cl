// One pixel a work-item, for GPUs.
//
// A point that has escaped only grows, to infinity and then NaN, and none of those is <= ESCAPE.
// So one test after each burst of steps gives the same image. BURST must divide STEPS.
#define BURST 10

__kernel void julia(__global uchar4* image, int n, REAL zoom, REAL c_re, REAL c_im) {
  const int x = get_global_id(0);
  const int y = get_global_id(1);
  if (x >= n || y >= n) return;

  const REAL centre = (REAL)n / 2;
  REAL re = zoom * (centre - x) / centre;
  REAL im = zoom * (centre - y) / centre;
  bool inside = true;
  for (int done = 0; inside && done < STEPS; done += BURST) {
#pragma unroll
    for (int step = 0; step < BURST; ++step) {
      const REAL next_re = re * re + (c_re - im * im);
      im = (re + re) * im + c_im;
      re = next_re;
    }
    inside = re * re + im * im <= ESCAPE;
  }
  image[(size_t)y * n + x] = (uchar4)(inside ? 255 : 0, 0, 0, 255);
}
