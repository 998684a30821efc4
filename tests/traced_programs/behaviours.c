/* Shows the behaviour that its first argument names. */
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { COUNT = 65536, BYTES = COUNT * sizeof(int) };

static const char *source =
    "kernel void add(global const int *x, global int *y, int step) {\n"
    "  y[get_global_id(0)] += x[get_global_id(0)] + step;\n"
    "}\n"
    "kernel void spin(volatile global int *x, global int *y, int step) { while (x[0] == 0) {} }\n";

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static cl_program program;
static int host[COUNT];

static void open_device(const char *text, const char *options) {
  cl_platform_id platform;
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  queue = clCreateCommandQueue(context, device, 0, NULL);
  program = clCreateProgramWithSource(context, 1, &text, NULL, NULL);
  if (clBuildProgram(program, 0, NULL, options, NULL, NULL) != CL_SUCCESS) exit(9);
  for (int i = 0; i < COUNT; ++i) host[i] = i;
}

static cl_mem buffer(cl_mem_flags flags) {
  return clCreateBuffer(context, flags | CL_MEM_COPY_HOST_PTR, BYTES, host, NULL);
}

static cl_kernel kernel_on(const char *name, cl_mem x, cl_mem y) {
  const int step = 7;
  cl_kernel kernel = clCreateKernel(program, name, NULL);
  clSetKernelArg(kernel, 0, sizeof x, &x);
  clSetKernelArg(kernel, 1, sizeof y, &y);
  clSetKernelArg(kernel, 2, sizeof step, &step);
  return kernel;
}

static cl_int launch(cl_command_queue to, cl_kernel kernel, size_t items, cl_event *after, cl_event *event) {
  const size_t group = 64;
  return clEnqueueNDRangeKernel(to, kernel, 1, NULL, &items, &group, after != NULL, after, event);
}

static void print_last(cl_command_queue from, cl_mem memory) {
  int last = 0;
  clEnqueueReadBuffer(from, memory, CL_TRUE, BYTES - sizeof last, sizeof last, &last, 0, NULL, NULL);
  printf("last %d\n", last);
  fflush(stdout);
}

static void add(int times) {
  cl_mem y = buffer(0);
  cl_kernel kernel = kernel_on("add", buffer(CL_MEM_HOST_NO_ACCESS), y);
  for (int i = 0; i < times; ++i) launch(queue, kernel, COUNT, NULL, NULL);
  print_last(queue, y);
}

/* All that a layer could give away. */
static void print_what_it_sees(void) {
  const cl_queue_properties plain[] = {CL_QUEUE_PROPERTIES, 0, 0};
  const cl_queue_properties profiled[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
  cl_command_queue queues[] = {queue, clCreateCommandQueueWithProperties(context, device, NULL, NULL),
                               clCreateCommandQueueWithProperties(context, device, plain, NULL),
                               clCreateCommandQueueWithProperties(context, device, profiled, NULL)};
  cl_mem y = buffer(0);
  cl_kernel kernel = kernel_on("add", buffer(0), y);
  for (int i = 0; i < 4; ++i) {
    cl_ulong bits = 0, stamp = 0, list[8] = {0};
    size_t size = 0;
    cl_event event;
    clGetCommandQueueInfo(queues[i], CL_QUEUE_PROPERTIES, sizeof bits, &bits, NULL);
    clGetCommandQueueInfo(queues[i], CL_QUEUE_PROPERTIES_ARRAY, sizeof list, list, &size);
    launch(queues[i], kernel, COUNT, NULL, &event);
    clWaitForEvents(1, &event);
    printf("properties %lu, list %zu %lu, profiling %d\n", bits, size, list[1],
           clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof stamp, &stamp, NULL));
    clReleaseEvent(event);
  }
  printf("errors %d", launch(NULL, kernel, COUNT, NULL, NULL));
  printf(" %d", launch(queue, clCreateKernel(program, "add", NULL), COUNT, NULL, NULL));
  printf(" %d", clSetKernelArg(kernel, 9, sizeof y, &y));
  printf(" %d", clEnqueueWriteBuffer(queue, y, CL_TRUE, 0, 1000 * BYTES, host, 0, NULL, NULL));
  printf(" %d\n", clEnqueueWriteBuffer(queue, y, CL_TRUE, 0, BYTES, NULL, 0, NULL, NULL));
  print_last(queue, y);
}

static void *add_out_of_order(void *unused) {
  cl_command_queue own = clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
  cl_mem y = buffer(0);
  cl_kernel kernel = kernel_on("add", buffer(0), y);
  cl_event events[50];
  for (int i = 0; i < 50; ++i) launch(own, kernel, COUNT, i ? &events[i - 1] : NULL, &events[i]);
  int *mapped = clEnqueueMapBuffer(own, y, CL_TRUE, CL_MAP_READ, 0, BYTES, 1, &events[49], NULL, NULL);
  printf("last %d\n", mapped[COUNT - 1]);
  clEnqueueUnmapMemObject(own, y, mapped, 0, NULL, NULL);
  clFinish(own);
  return unused;
}

static void add_in_threads(void) {
  pthread_t threads[3];
  for (int i = 0; i < 3; ++i) pthread_create(&threads[i], NULL, add_out_of_order, NULL);
  for (int i = 0; i < 3; ++i) pthread_join(threads[i], NULL);
}

static void add_from_binary(void) {
  size_t size = 0;
  clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
  const unsigned char *binary = malloc(size);
  clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL);
  program = clCreateProgramWithBinary(context, 1, &device, &size, &binary, NULL, NULL);
  clBuildProgram(program, 0, NULL, "", NULL, NULL);
  add(3);
}

/* A layer that waited for this launch would wait for ever. */
static void add_after_user_event(void) {
  cl_event gate = clCreateUserEvent(context, NULL);
  cl_mem y = buffer(0);
  launch(queue, kernel_on("add", buffer(0), y), COUNT, &gate, NULL);
  clSetUserEventStatus(gate, CL_COMPLETE);
  print_last(queue, y);
}

/* The input never changes, and the output is reset. One more input changes in a single byte. */
static void send_again(void) {
  static int changing[COUNT];
  cl_mem x = buffer(0), y = buffer(0), z = buffer(0);
  cl_kernel kernel = kernel_on("add", x, y);
  for (int i = 0; i < 20; ++i) {
    changing[777] = i;
    clEnqueueWriteBuffer(queue, x, CL_TRUE, 0, BYTES, host, 0, NULL, NULL);
    clEnqueueWriteBuffer(queue, y, CL_TRUE, 0, BYTES, host, 0, NULL, NULL);
    clEnqueueWriteBuffer(queue, z, CL_TRUE, 0, BYTES, changing, 0, NULL, NULL);
    launch(queue, kernel, COUNT, NULL, NULL);
  }
  print_last(queue, y);
}

/* Takes the kernel `add` from kernel.cl, and gives it one buffer twice. */
static void add_from_file(const char *options) {
  static char text[4096];
  if (fread(text, 1, sizeof text - 1, fopen("kernel.cl", "r")) == 0) exit(9);
  open_device(text, options);
  cl_mem y = buffer(0);
  launch(queue, kernel_on("add", y, y), COUNT, NULL, NULL);
  print_last(queue, y);
}

static void hang(void) {
  add(2);
  launch(queue, kernel_on("spin", buffer(0), buffer(0)), 64, NULL, NULL);
  clFinish(queue);
}

int main(int argc, char **argv) {
  const char *name = argv[1];
  if (!strcmp(name, "file")) return add_from_file(argv[2]), 0;
  open_device(source, "");
  if (!strcmp(name, "add")) add(argc > 2 ? atoi(argv[2]) : 5);
  if (!strcmp(name, "sees")) print_what_it_sees();
  if (!strcmp(name, "threads")) add_in_threads();
  if (!strcmp(name, "binary")) add_from_binary();
  if (!strcmp(name, "user-event")) add_after_user_event();
  if (!strcmp(name, "send-again")) send_again();
  if (!strcmp(name, "hang")) hang();
  if (!strcmp(name, "crash")) add(5), abort();
  if (!strcmp(name, "fork")) {
    if (fork() == 0) clGetPlatformIDs(0, NULL, &(cl_uint){0}), _exit(0);
    wait(NULL);
    add(5);
  }
  return 0;
}
