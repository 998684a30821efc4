/* `./habits NAME slow` has the habit NAME, and `./habits NAME fixed` does the same work without. */
#include "host.h"

enum { PASSES = 100, BYTES = 1 << 18 };

static cl_mem scratch_for(cl_kernel kernel) {
  cl_mem scratch = clCreateBuffer(context, 0, BYTES, NULL, NULL); /* site: buffers */
  clSetKernelArg(kernel, 0, sizeof scratch, &scratch);
  return scratch;
}

static void make_buffers(cl_kernel kernel, int is_slow) {
  for (int i = 0; i < PASSES; ++i) {
    cl_mem scratch = scratch_for(kernel);
    launch(kernel, 0, NULL);
    if (i % 10 == 9) clFinish(queue);
    if (!is_slow) clReleaseMemObject(scratch);
  }
}

/* No fault: it keeps each pass's result on the device, and reads them all at the end. */
static void keep_results(cl_kernel kernel) {
  static char result[BYTES];
  cl_mem kept[PASSES];
  for (int i = 0; i < PASSES; ++i) kept[i] = scratch_for(kernel), launch(kernel, 0, NULL);
  for (int i = 0; i < PASSES; ++i)
    clEnqueueReadBuffer(queue, kept[i], CL_TRUE, 0, BYTES, result, 0, NULL, NULL);
}

/* No fault: it holds the latest 60 buffers. */
static void keep_ring(cl_kernel kernel) {
  cl_mem ring[60] = {0};
  for (int i = 0; i < PASSES; ++i) {
    if (ring[i % 60]) clReleaseMemObject(ring[i % 60]);
    ring[i % 60] = scratch_for(kernel);
    launch(kernel, 0, NULL);
  }
}

static void ask_for_events(cl_kernel kernel, int is_slow) {
  for (int i = 0; i < 2000; ++i) {
    cl_event done;
    launch(kernel, 0, &done); /* site: events */
    if (!is_slow) clReleaseEvent(done);
  }
}

static void solve(cl_kernel kernel, int is_slow, int passes) {
  float residual;
  cl_mem values = new_buffer(BYTES);
  clSetKernelArg(kernel, 0, sizeof values, &values);
  for (int i = 1; i <= passes; ++i) {
    for (int step = 0; step < 6; ++step) launch(kernel, 20, NULL);
    if (!is_slow && i % 20 != 0) continue;
    clEnqueueReadBuffer(queue, values, CL_TRUE, 0, 4, &residual, 0, NULL, NULL); /* site: solver */
  }
}

int main(int argc, char **argv) {
  const char *name = argv[1];
  const int is_slow = argc > 2 && !strcmp(argv[2], "slow");
  cl_kernel kernel = start();
  if (!strcmp(name, "buffers")) make_buffers(kernel, is_slow);
  if (!strcmp(name, "results")) keep_results(kernel);
  if (!strcmp(name, "ring")) keep_ring(kernel);
  if (!strcmp(name, "events")) ask_for_events(kernel, is_slow);
  if (!strcmp(name, "solver")) solve(kernel, is_slow, argc > 3 ? atoi(argv[3]) : PASSES);
  return clFinish(queue);
}
