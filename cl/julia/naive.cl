// One pixel a work-item. Little is wrong with this kernel: the fault is in the job file, which
// launches it with one work-item a group.
__kernel void julia(__global uchar4* image, int n, REAL zoom, REAL c_re, REAL c_im) {
  const int x = get_global_id(0);
  const int y = get_global_id(1);
  if (x >= n || y >= n) return;

  const REAL centre = (REAL)n / 2;
  REAL re = zoom * (centre - x) / centre;
  REAL im = zoom * (centre - y) / centre;
  uchar red = 255;
  for (int step = 0; step < STEPS; ++step) {
    const REAL next_re = re * re - im * im + c_re;
    im = 2 * re * im + c_im;
    re = next_re;
    if (re * re + im * im > ESCAPE) {
      red = 0;
      break;
    }
  }
  image[(size_t)y * n + x] = (uchar4)(red, 0, 0, 255);
}
