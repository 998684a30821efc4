/* 25 frames a second: a kernel, a download, host work, and a sleep until the next frame is due. */
#include <errno.h>

#include "timed.h"

enum { FRAMES = 62, FRAMES_PER_SECOND = 25, STEPS = 180, HOST_DRAWS = 40 };

static void sleep_until(double time) {
  struct timespec due = {(time_t)time, (long)((time - floor(time)) * 1e9)};
  while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL) == EINTR) continue;
}

int main(int argc, char** argv) {
  begin(argc, argv);
  cl_uint* streams = make_seeds(STREAMS);
  Device device = open_device(0);
  cl_mem buffer = make_buffer(device, STREAM_BYTES);
  upload(device.queue, buffer, streams, STREAM_BYTES);
  cl_kernel kernel = prepare_advance(device, buffer);

  double pi = 0, start = now();
  for (int frame = 1; frame <= FRAMES; frame++) {
    advance_and_wait(device.queue, kernel, 0, scaled(STEPS));
    download(device.queue, buffer, streams, STREAM_BYTES);
    pi += estimate_pi(streams, HOST_DRAWS) / FRAMES;
    sleep_until(start + (double)frame / FRAMES_PER_SECOND);
  }

  check_streams(streams, 0, STREAMS, (uint64_t)FRAMES * scaled(STEPS));
  printf("pi is about %.5f\n", pi);
  release_kernel_and_buffer(kernel, buffer);
  close_device(device);
  free(streams);
  print_rows_up_to(OWN_CODE);
}
