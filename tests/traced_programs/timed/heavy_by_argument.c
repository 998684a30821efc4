/* Batches of launches of one kernel and size, where an argument makes a rare launch heavy. */
#include "timed.h"

enum { BATCHES = 10, LAUNCHES_PER_BATCH = 100, HEAVY_ONE_IN = 120 };
enum { LIGHT_STEPS = 10, HEAVY_STEPS = 2500 };

int main(int argc, char** argv) {
  begin(argc, argv);
  cl_uint* streams = make_seeds(STREAMS);
  Device device = open_device(0);
  cl_mem buffer = make_buffer(device, STREAM_BYTES);
  upload(device.queue, buffer, streams, STREAM_BYTES);
  cl_kernel kernel = prepare_advance(device, buffer);

  uint64_t total_steps = 0;
  cl_uint dice = 2024;
  for (int batch = 0; batch < BATCHES; batch++) {
    enter(KERNELS);
    for (int i = 0; i < LAUNCHES_PER_BATCH; i++) {
      dice = advance(dice, 1);
      cl_uint steps = scaled(dice % HEAVY_ONE_IN == 0 ? HEAVY_STEPS : LIGHT_STEPS);
      launch_advance(device.queue, kernel, 0, steps, NULL);
      if (i == 0) CHECK(clFlush(device.queue));
      total_steps += steps;
    }
    CHECK(clFinish(device.queue));
    download(device.queue, buffer, streams, STREAM_BYTES);
    check_streams(streams, 0, STREAMS, total_steps);
  }

  release_kernel_and_buffer(kernel, buffer);
  close_device(device);
  free(streams);
  print_rows_up_to(OWN_CODE);
}
