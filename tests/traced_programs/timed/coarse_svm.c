/* Resets a table in coarse-grained shared virtual memory by a copy, runs a kernel on one band of
   it, and maps it to use the result. Maps and unmaps, on an idle queue, count as copies. */
#include "timed.h"

enum { BANDS = 512, ROUNDS = 42, STEPS = 360, HOST_DRAWS = 50 };

int main(int argc, char** argv) {
  begin(argc, argv);
  size_t count = (size_t)BANDS * STREAMS, bytes = count * sizeof(cl_uint);
  cl_uint* seeds = make_seeds(count);
  Device device = open_device(0);

  enter(UNCOUNTED);
  cl_device_svm_capabilities capabilities = 0;
  clGetDeviceInfo(device.id, CL_DEVICE_SVM_CAPABILITIES, sizeof capabilities, &capabilities, NULL);
  if (!(capabilities & CL_DEVICE_SVM_COARSE_GRAIN_BUFFER)) {
    fprintf(stderr, "the device has no shared virtual memory\n");
    return 77;
  }
  cl_uint* table = clSVMAlloc(device.context, CL_MEM_READ_WRITE, bytes, 0);
  require(table != NULL, "out of shared virtual memory");
  cl_kernel kernel = build_kernel(device, ADVANCE_STREAMS_SOURCE, "", "advance_streams");
  CHECK(clSetKernelArgSVMPointer(kernel, 0, table));
  warm_up(device.queue, kernel);

  double pi = 0;
  for (cl_uint round = 0; round < ROUNDS; round++) {
    cl_uint first = round * STREAMS;
    enter(COPIES);
    CHECK(clEnqueueSVMMemcpy(device.queue, CL_TRUE, table, seeds, bytes, 0, NULL, NULL));
    advance_and_wait(device.queue, kernel, first, scaled(STEPS));

    enter(COPIES);
    CHECK(clEnqueueSVMMap(device.queue, CL_TRUE, CL_MAP_READ, table, bytes, 0, NULL, NULL));
    enter(OWN_CODE);
    check_streams(table, first, STREAMS, scaled(STEPS));
    pi += estimate_pi(table + first, HOST_DRAWS) / ROUNDS;
    enter(COPIES);
    CHECK(clEnqueueSVMUnmap(device.queue, table, 0, NULL, NULL));
    CHECK(clFinish(device.queue));
  }

  enter(UNCOUNTED);
  CHECK(clReleaseKernel(kernel));
  clSVMFree(device.context, table);
  close_device(device);
  free(seeds);
  printf("pi is about %.5f\n", pi);
  print_rows_up_to(OWN_CODE);
}
