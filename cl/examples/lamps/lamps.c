// Lights a floor with moving lamps, frame by frame. Its kernel is slow on purpose, and
// docs/tutorial.md finds out why.
//
//   cc lamps.c -o lamps -lOpenCL
//   ./lamps 8192    # the number of lamps: thousands for a large GPU, or about 8 for a CPU

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 256, FRAMES = 100 };
enum { MOST_LAMPS = 65536, MOST_PLATFORMS = 16, MOST_SOURCE_BYTES = 65536 };

static void check(cl_int status, const char* call) {
  if (status == CL_SUCCESS) return;
  fprintf(stderr, "lamps: %s failed with error %d\n", call, status);
  exit(1);
}

// The first GPU, or else the first device of any type.
static cl_device_id choose_device(void) {
  cl_platform_id platforms[MOST_PLATFORMS];
  cl_uint count = 0;
  check(clGetPlatformIDs(MOST_PLATFORMS, platforms, &count), "clGetPlatformIDs");
  const cl_device_type types[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ALL};
  for (int t = 0; t < 2; ++t) {
    for (cl_uint p = 0; p < count && p < MOST_PLATFORMS; ++p) {
      cl_device_id device;
      if (clGetDeviceIDs(platforms[p], types[t], 1, &device, NULL) == CL_SUCCESS) return device;
    }
  }
  fprintf(stderr, "lamps: there is no OpenCL device\n");
  exit(1);
}

static cl_program build_program(cl_context context, cl_device_id device, const char* path) {
  static char text[MOST_SOURCE_BYTES];
  FILE* file = fopen(path, "r");
  if (file == NULL) {
    perror(path);
    exit(1);
  }
  const size_t length = fread(text, 1, sizeof text, file);
  fclose(file);

  const char* source = text;
  cl_int status;
  cl_program program = clCreateProgramWithSource(context, 1, &source, &length, &status);
  check(status, "clCreateProgramWithSource");
  status = clBuildProgram(program, 1, &device, "", NULL, NULL);
  if (status != CL_SUCCESS && clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG,
                                                    sizeof text, text, NULL) == CL_SUCCESS)
    fputs(text, stderr);
  check(status, "clBuildProgram");
  return program;
}

static void place_lamps(cl_float4* lamps, int count, int frame) {
  for (int i = 0; i < count; ++i)
    lamps[i] = (cl_float4){{(37 * i + 3 * frame) % SIDE, 101 * i % SIDE, 10 + i % 7, 1000}};
}

int main(int argc, char** argv) {
  static cl_float4 lamps[MOST_LAMPS];
  static float brightness[SIDE * SIDE];
  const cl_int count = argc == 2 ? atoi(argv[1]) : 0;
  if (count < 1 || count > MOST_LAMPS) {
    fprintf(stderr, "usage: lamps COUNT, with a count of lamps from 1 to %d\n", MOST_LAMPS);
    return 2;
  }
  const size_t lamp_bytes = count * sizeof(cl_float4);

  cl_int status;
  cl_device_id device = choose_device();
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  check(status, "clCreateContext");
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
  check(status, "clCreateCommandQueue");
  cl_program program = build_program(context, device, "lamps.cl");
  cl_kernel kernel = clCreateKernel(program, "light", &status);
  check(status, "clCreateKernel");
  cl_mem input = clCreateBuffer(context, CL_MEM_READ_ONLY, lamp_bytes, NULL, &status);
  check(status, "clCreateBuffer");
  cl_mem output = clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof brightness, NULL, &status);
  check(status, "clCreateBuffer");

  check(clSetKernelArg(kernel, 0, sizeof input, &input), "clSetKernelArg");
  check(clSetKernelArg(kernel, 1, sizeof count, &count), "clSetKernelArg");
  check(clSetKernelArg(kernel, 2, sizeof output, &output), "clSetKernelArg");

  const size_t range[] = {SIDE, SIDE};
  double total = 0;
  for (int frame = 0; frame < FRAMES; ++frame) {
    place_lamps(lamps, count, frame);
    check(clEnqueueWriteBuffer(queue, input, CL_FALSE, 0, lamp_bytes, lamps, 0, NULL, NULL),
          "clEnqueueWriteBuffer");
    check(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, range, NULL, 0, NULL, NULL),
          "clEnqueueNDRangeKernel");
    check(clEnqueueReadBuffer(queue, output, CL_TRUE, 0, sizeof brightness, brightness, 0, NULL,
                              NULL),
          "clEnqueueReadBuffer");
    for (int i = 0; i < SIDE * SIDE; ++i) total += brightness[i];
  }
  printf("The mean brightness is %.3f.\n", total / FRAMES / (SIDE * SIDE));

  clReleaseMemObject(output);
  clReleaseMemObject(input);
  clReleaseKernel(kernel);
  clReleaseProgram(program);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
  return 0;
}
