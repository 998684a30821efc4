/* Builds a kernel for each of several keys. While one runs, the host does its own work and
   builds the next. The keys are new in each run, so no driver's cache has the programs. */
#include "timed.h"

enum { KEYS = 4, STEPS = 3000 };
static const int host_draws[KEYS] = {100, 1500, 100, 1500};

static const char* source = ADVANCE_SOURCE
    "kernel void advance_with_key(global uint *streams, uint first, uint steps) {\n"
    "  if (steps == 0) return;\n"
    "  size_t i = first + get_global_id(0);\n"
    "  streams[i] = advance(streams[i] ^ KEY, steps);\n"
    "}\n";

static cl_kernel build_for_key(Device device, cl_uint key) {
  char options[32];
  snprintf(options, sizeof options, "-DKEY=%uu", key);
  return build_kernel(device, source, options, "advance_with_key");
}

int main(int argc, char** argv) {
  begin(argc, argv);
  cl_uint *streams = make_seeds(STREAMS), *expected = make_seeds(STREAMS);
  cl_uint key = (cl_uint)(uint64_t)(now() * 1e6) | 1;
  Jump jump = make_jump(scaled(STEPS));
  Device device = open_device(CL_QUEUE_PROFILING_ENABLE);
  cl_mem buffer = make_buffer(device, STREAM_BYTES);
  upload(device.queue, buffer, streams, STREAM_BYTES);

  double pi = 0;
  cl_kernel kernel = build_for_key(device, key);
  for (int round = 0; round < KEYS; round++) {
    SET_ARG(kernel, 0, buffer);
    warm_up(device.queue, kernel);
    enter(UNCOUNTED);
    Command compute = {NULL, now()};
    launch_advance(device.queue, kernel, 0, scaled(STEPS), &compute.event);
    CHECK(clFlush(device.queue));

    enter(OWN_CODE);
    for (size_t i = 0; i < STREAMS; i++) expected[i] = apply_jump(&jump, expected[i] ^ key);
    pi += estimate_pi(expected, host_draws[round]) / KEYS;
    key = advance(key, 1);
    cl_kernel next = round + 1 < KEYS ? build_for_key(device, key) : NULL;

    enter(UNCOUNTED);
    CHECK(clFinish(device.queue));
    log_command(KERNELS, compute);
    CHECK(clReleaseKernel(kernel));
    kernel = next;
  }

  download(device.queue, buffer, streams, STREAM_BYTES);
  require(memcmp(streams, expected, STREAM_BYTES) == 0, "wrong result");
  printf("pi is about %.5f\n", pi);
  enter(UNCOUNTED);
  CHECK(clReleaseMemObject(buffer));
  close_device(device);
  free(streams);
  free(expected);
  print_rows_up_to(OWN_CODE);
}
