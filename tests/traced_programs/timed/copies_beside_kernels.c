/* Double buffering: while a kernel works on one buffer, a second queue empties and refills the
   other. Every third kernel is long enough to hide the copies; the rest are shorter than them. */
#include "timed.h"

enum { BANDS = 384, ROUNDS = 60, SHORT_STEPS = 80, LONG_STEPS = 800 };

static cl_uint steps_in(int round) { return scaled(round % 3 == 0 ? LONG_STEPS : SHORT_STEPS); }

int main(int argc, char** argv) {
  begin(argc, argv);
  size_t count = (size_t)BANDS * STREAMS, bytes = count * sizeof(cl_uint);
  cl_uint *input = make_seeds(count), *output = allocate(bytes);
  Device device = open_device(CL_QUEUE_PROFILING_ENABLE);
  cl_command_queue copy_queue = make_queue(device, CL_QUEUE_PROFILING_ENABLE);
  cl_mem buffers[2] = {make_buffer(device, bytes), make_buffer(device, bytes)};
  for (int i = 0; i < 2; i++) upload(copy_queue, buffers[i], input, bytes);
  cl_kernel kernels[2] = {prepare_advance(device, buffers[0]), prepare_advance(device, buffers[1])};

  for (int round = 0; round < ROUNDS; round++) {
    cl_mem other = buffers[(round + 1) % 2];
    Command read, write, compute;
    enter(UNCOUNTED);
    read.before_enqueue = now();
    CHECK(clEnqueueReadBuffer(copy_queue, other, CL_FALSE, 0, bytes, output, 0, NULL, &read.event));
    write.before_enqueue = now();
    CHECK(
        clEnqueueWriteBuffer(copy_queue, other, CL_FALSE, 0, bytes, input, 0, NULL, &write.event));
    CHECK(clFlush(copy_queue));
    compute.before_enqueue = now();
    launch_advance(device.queue, kernels[round % 2], round * STREAMS, steps_in(round),
                   &compute.event);
    CHECK(clFinish(device.queue));
    CHECK(clFinish(copy_queue));
    log_command(COPIES, read);
    log_command(COPIES, write);
    log_command(KERNELS, compute);
    enter(OWN_CODE);
    if (round > 0) check_streams(output, (round - 1) * STREAMS, STREAMS, steps_in(round - 1));
  }
  download(copy_queue, buffers[(ROUNDS - 1) % 2], output, bytes);
  check_streams(output, (ROUNDS - 1) * STREAMS, STREAMS, steps_in(ROUNDS - 1));

  for (int i = 0; i < 2; i++) release_kernel_and_buffer(kernels[i], buffers[i]);
  release_queue(copy_queue);
  close_device(device);
  free(input);
  free(output);
  print_rows_up_to(OWN_CODE);
}
