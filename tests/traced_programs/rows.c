/* Spends its time in the way that its first argument names. */
#include <semaphore.h>
#include <unistd.h>

#include "host.h"

#define EXTENSION(name) ((name##_fn)clGetExtensionFunctionAddressForPlatform(platform, #name))

enum { LARGE = 4 << 20, ROUNDS = 20 };

/* Prints the seconds of its few long launches. */
static void launch_unevenly(cl_kernel kernel, int launches) {
  double long_s = 0;
  for (int i = 1; i <= launches; ++i) {
    const int is_long = i % (launches / 3) == 0;
    if (is_long) clFinish(queue);
    const double start_s = now_s();
    launch(kernel, is_long ? LONG_STEPS : 0, NULL);
    if (is_long) clFinish(queue), long_s += now_s() - start_s;
  }
  printf("%f\n", long_s);
}

static void CL_CALLBACK post(cl_event event, cl_int status, void *semaphore) { sem_post(semaphore); }

/* It ends with no call after the launch is done. */
static void wait_by_callback(cl_kernel kernel) {
  static sem_t done;
  cl_event event;
  sem_init(&done, 0, 0);
  launch(kernel, LONG_STEPS, &event);
  clSetEventCallback(event, CL_COMPLETE, post, &done);
  clFlush(queue);
  sem_wait(&done);
}

static void use_shared_memory(cl_kernel kernel) {
  void *host = calloc(1, LARGE), *shared = clSVMAlloc(context, CL_MEM_READ_WRITE, LARGE, 0);
  for (int i = 0; i < 3; ++i) clEnqueueSVMMemcpy(queue, CL_TRUE, shared, host, LARGE, 0, NULL, NULL);
  clEnqueueSVMMemcpy(queue, CL_TRUE, host, shared, LARGE, 0, NULL, NULL);
  clSetKernelArgSVMPointer(kernel, 0, shared);
  launch(kernel, LONG_STEPS, NULL);
  clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, shared, LARGE, 0, NULL, NULL);
  _exit(0);
}

static void use_command_buffer(cl_kernel kernel) {
  const size_t items = ITEMS;
  const int steps = LONG_STEPS / 4;
  clSetKernelArg(kernel, 1, sizeof steps, &steps);
  cl_command_buffer_khr commands = EXTENSION(clCreateCommandBufferKHR)(1, &queue, NULL, NULL);
  EXTENSION(clCommandNDRangeKernelKHR)
  (commands, NULL, NULL, kernel, 1, NULL, &items, NULL, 0, NULL, NULL, NULL);
  EXTENSION(clFinalizeCommandBufferKHR)(commands);
  for (int i = 0; i < 4; ++i) {
    EXTENSION(clEnqueueCommandBufferKHR)(0, NULL, commands, 0, NULL, NULL);
    clFinish(queue);
  }
}

static void map_in_place(cl_kernel kernel) {
  cl_mem buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, LARGE, aligned_alloc(4096, LARGE), NULL);
  for (int i = 0; i < ROUNDS; ++i) {
    void *mapped = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, LARGE, 0, NULL, NULL, NULL);
    clEnqueueUnmapMemObject(queue, buffer, mapped, 0, NULL, NULL);
    launch(kernel, 0, NULL);
  }
}

static void compute_on_host(double seconds) {
  for (const double start_s = now_s(); now_s() - start_s < seconds;) {
  }
}

static void between_launches(cl_kernel kernel, int sleeps) {
  for (int i = 0; i < ROUNDS; ++i) {
    launch(kernel, 0, NULL);
    clFinish(queue);
    if (sleeps) usleep(50000);
    if (!sleeps) compute_on_host(0.05);
  }
}

/* Five uploads are the same, and each later one differs from all before it in one byte. */
static void change_one_byte(void) {
  char *picture = calloc(1, LARGE);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_ONLY, LARGE, NULL, NULL);
  for (int i = 0; i < 50; ++i) {
    if (i >= 5) picture[100003 + i] = 1;
    clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, LARGE, picture, 0, NULL, NULL);
  }
}

/* Each upload is enqueued before its bytes have arrived from the device. */
static void send_what_is_on_its_way(cl_kernel kernel) {
  static float host[ITEMS];
  cl_mem values = new_buffer(sizeof host), copy = new_buffer(sizeof host);
  clSetKernelArg(kernel, 0, sizeof values, &values);
  launch(kernel, LONG_STEPS / 4, NULL);
  for (int i = 0; i < ROUNDS; ++i) {
    clEnqueueFillBuffer(queue, values, &i, sizeof i, 0, sizeof host, 0, NULL, NULL);
    clEnqueueReadBuffer(queue, values, CL_FALSE, 0, sizeof host, host, 0, NULL, NULL);
    clEnqueueWriteBuffer(queue, copy, CL_FALSE, 0, sizeof host, host, 0, NULL, NULL);
  }
}

/* The kernel leaves the buffer alone in the first five rounds, and changes it in all others. */
static void reset_what_is_seldom_kept(cl_kernel kernel) {
  static float zeros[ITEMS];
  cl_mem values = clCreateBuffer(context, 0, sizeof zeros, NULL, NULL);
  clSetKernelArg(kernel, 0, sizeof values, &values);
  for (int i = 0; i < ROUNDS; ++i) {
    clEnqueueWriteBuffer(queue, values, CL_TRUE, 0, sizeof zeros, zeros, 0, NULL, NULL);
    launch(kernel, i >= 5, NULL);
  }
}

static void fail_launches(cl_kernel kernel) {
  const size_t items = ITEMS, too_large = 1 << 30;
  launch(kernel, 0, NULL);
  for (int i = 0; i < 10; ++i)
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &too_large, 0, NULL, NULL);
}

static void fail_build(void) {
  clCreateKernel(program_from("kernel void blur() { private_remark; }"), "blur", NULL);
  compute_on_host(0.6);
}

static void fail_harmlessly(cl_kernel kernel) {
  cl_device_id gpu;
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &gpu, NULL);
  clReleaseMemObject(NULL);
  launch(kernel, 0, NULL);
}

/* own_layer.c has this function. */
static void use_unknown_extension(void) {
  cl_int (*enqueue)(cl_command_queue, int, int, int, int, int, int, long) =
      clGetExtensionFunctionAddressForPlatform(platform, "clEnqueueSumEXT");
  printf("sum %d\n", enqueue(queue, 1, 2, 3, 4, 5, 6, 7));
  compute_on_host(0.6);
}

int main(int argc, char **argv) {
  const char *name = argv[1];
  cl_kernel kernel = start();
  if (!strcmp(name, "callback")) return wait_by_callback(kernel), 0;
  if (!strcmp(name, "once")) launch(kernel, 1, NULL);
  if (!strcmp(name, "uneven")) launch_unevenly(kernel, atoi(argv[2]));
  if (!strcmp(name, "shared")) use_shared_memory(kernel);
  if (!strcmp(name, "command-buffer")) use_command_buffer(kernel);
  if (!strcmp(name, "maps")) map_in_place(kernel);
  if (!strcmp(name, "sleeps")) between_launches(kernel, 1);
  if (!strcmp(name, "computes")) between_launches(kernel, 0);
  if (!strcmp(name, "one-byte")) change_one_byte();
  if (!strcmp(name, "on-its-way")) send_what_is_on_its_way(kernel);
  if (!strcmp(name, "seldom-kept")) reset_what_is_seldom_kept(kernel);
  if (!strcmp(name, "failed-launches")) fail_launches(kernel);
  if (!strcmp(name, "failed-build")) fail_build();
  if (!strcmp(name, "harmless")) fail_harmlessly(kernel);
  if (!strcmp(name, "unknown")) use_unknown_extension();
  return clFinish(queue);
}
