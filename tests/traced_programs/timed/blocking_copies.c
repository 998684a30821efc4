/* Sends a whole 128 MiB table to the device and back for each band that a kernel updates. */
#include "timed.h"

enum { BANDS = 512, UPDATED_BANDS = 38, STEPS = 260 };

int main(int argc, char** argv) {
  begin(argc, argv);
  size_t count = (size_t)BANDS * STREAMS, bytes = count * sizeof(cl_uint);
  cl_uint* table = make_seeds(count);
  Device device = open_device(0);
  cl_mem buffer = make_buffer(device, bytes);
  upload(device.queue, buffer, table, bytes);
  cl_kernel kernel = prepare_advance(device, buffer);

  for (cl_uint band = 0; band < UPDATED_BANDS; band++) {
    if (band > 0) upload(device.queue, buffer, table, bytes);
    advance_and_wait(device.queue, kernel, band * STREAMS, scaled(STEPS));
    download(device.queue, buffer, table, bytes);
  }

  size_t updated = (size_t)UPDATED_BANDS * STREAMS;
  check_streams(table, 0, updated, scaled(STEPS));
  check_streams(table, updated, count - updated, 0);
  release_kernel_and_buffer(kernel, buffer);
  close_device(device);
  free(table);
  print_rows_up_to(OWN_CODE);
}
