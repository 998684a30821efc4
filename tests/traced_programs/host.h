/* What the small test programs share: one device, and a kernel whose length is an argument. */
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_ENABLE_BETA_EXTENSIONS
#include <CL/cl_ext.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { ITEMS = 256, LONG_STEPS = 400000 };

static cl_platform_id platform;
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;

static inline cl_program program_from(const char *source) {
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  clBuildProgram(program, 0, NULL, "", NULL, NULL);
  return program;
}

static inline cl_mem new_buffer(size_t bytes) {
  void *zeros = calloc(1, bytes);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, zeros, NULL);
  free(zeros);
  return buffer;
}

static inline cl_int launch(cl_kernel kernel, int steps, cl_event *event) {
  const size_t items = ITEMS, group = 64;
  clSetKernelArg(kernel, 1, sizeof steps, &steps);
  return clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &group, 0, NULL, event);
}

/* Opens the first device, and gives the kernel `decay` with a buffer of its own. */
static inline cl_kernel start(void) {
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  queue = clCreateCommandQueue(context, device, 0, NULL);
  cl_program program = program_from(
      "kernel void decay(global float *values, int steps) {\n"
      "  float value = values[get_global_id(0)];\n"
      "  for (int step = 0; step < steps; ++step) value = value * 0.999f + 1.0f;\n"
      "  if (steps > 0) values[get_global_id(0)] = value;\n"
      "}\n");
  cl_kernel kernel = clCreateKernel(program, "decay", NULL);
  if (kernel == NULL) exit(9);
  cl_mem values = new_buffer(ITEMS * sizeof(float));
  clSetKernelArg(kernel, 0, sizeof values, &values);
  return kernel;
}

static inline double now_s(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + 1e-9 * time.tv_nsec;
}
