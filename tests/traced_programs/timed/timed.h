/* Shared by the self-timed programs: the time log, OpenCL set-up and the plain C reference. */
#ifndef TIMED_H
#define TIMED_H
#define CL_TARGET_OPENCL_VERSION 200
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <math.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define CHECK(call) check((call), #call, __FILE__, __LINE__)
#define SET_ARG(kernel, i, value) CHECK(clSetKernelArg(kernel, i, sizeof(value), &(value)))

static inline void check(cl_int err, const char* what, const char* file, int line) {
  if (err == CL_SUCCESS) return;
  fprintf(stderr, "%s:%d: %s: OpenCL error %d\n", file, line, what, err);
  exit(1);
}

static inline void require(int condition, const char* failure) {
  if (condition) return;
  fprintf(stderr, "%s\n", failure);
  exit(1);
}

static inline void* allocate(size_t bytes) {
  void* memory = calloc(1, bytes);
  require(memory != NULL, "out of memory");
  return memory;
}

/* The time log. Rows are in order of precedence; UNCOUNTED is any other time inside OpenCL. */

typedef enum { KERNELS, COPIES, BUILDING, STARTING, OWN_CODE, UNCOUNTED } Row;
typedef struct {
  double time;
  Row row;
  int change, on_device_clock;
} Edge;

enum { MAX_EDGES = 16384 };
static Edge edges[MAX_EDGES];
static size_t edge_count;
static pthread_mutex_t edges_lock = PTHREAD_MUTEX_INITIALIZER;
static double device_to_host_clock = -INFINITY;

static inline double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec + t.tv_nsec * 1e-9;
}

static inline void log_interval(Row row, double start, double end, int on_device_clock) {
  pthread_mutex_lock(&edges_lock);
  require(edge_count + 2 <= MAX_EDGES, "the time log is full");
  edges[edge_count++] = (Edge){start, row, 1, on_device_clock};
  edges[edge_count++] = (Edge){end, row, -1, on_device_clock};
  pthread_mutex_unlock(&edges_lock);
}

/* Ends the calling thread's current interval and starts one in `row`. */
static inline void enter(Row row) {
  static _Thread_local Row current = UNCOUNTED;
  static _Thread_local double since;
  double time = now();
  if (current != UNCOUNTED) log_interval(current, since, time, 0);
  current = row;
  since = time;
}

static inline double event_time(cl_event event, cl_profiling_info which) {
  cl_ulong nanoseconds;
  CHECK(clGetEventProfilingInfo(event, which, sizeof nanoseconds, &nanoseconds, NULL));
  return nanoseconds * 1e-9;
}

typedef struct {
  cl_event event;
  double before_enqueue;
} Command;

/* Logs and releases a finished command. It was queued after `before_enqueue`, so each command
   gives a lower bound on the offset between the clocks, and the greatest bound is used. */
static inline void log_command(Row row, Command command) {
  double queued = event_time(command.event, CL_PROFILING_COMMAND_QUEUED);
  device_to_host_clock = fmax(device_to_host_clock, command.before_enqueue - queued);
  log_interval(row, event_time(command.event, CL_PROFILING_COMMAND_START),
               event_time(command.event, CL_PROFILING_COMMAND_END), 1);
  CHECK(clReleaseEvent(command.event));
}

static inline int compare_edges(const void* a, const void* b) {
  double first = ((const Edge*)a)->time, second = ((const Edge*)b)->time;
  return (first > second) - (first < second);
}

/* Gives each moment to the first row open at it, and prints the rows up to `last_row`. */
static inline void print_rows_up_to(Row last_row) {
  static const char* keys[] = {"kernels_s", "copies_s", "building_s", "starting_s", "own_code_s"};
  enter(UNCOUNTED);
  for (size_t i = 0; i < edge_count; i++)
    if (edges[i].on_device_clock) edges[i].time += device_to_host_clock;
  qsort(edges, edge_count, sizeof *edges, compare_edges);

  int open[UNCOUNTED] = {0};
  double seconds[UNCOUNTED + 1] = {0};
  for (size_t i = 0; i + 1 < edge_count; i++) {
    open[edges[i].row] += edges[i].change;
    Row row = KERNELS;
    while (row < UNCOUNTED && open[row] <= 0) row++;
    seconds[row] += edges[i + 1].time - edges[i].time;
  }
  for (Row row = KERNELS; row <= last_row; row++)
    printf("%s\"%s\":%.6f", row == KERNELS ? "{" : ",", keys[row], seconds[row]);
  puts("}");
}

/* The work: streams of xorshift random numbers. A kernel takes every step, while the host
   checks it by jumping ahead, at a cost that hardly grows with the number of steps. */

#define ADVANCE_SOURCE                                                                \
  "uint advance(uint x, uint steps) {\n"                                              \
  "  for (uint i = 0; i < steps; i++) { x ^= x << 13; x ^= x >> 17; x ^= x << 5; }\n" \
  "  return x;\n"                                                                     \
  "}\n"

#define ADVANCE_STREAMS_SOURCE                                                    \
  ADVANCE_SOURCE                                                                  \
  "kernel void advance_streams(global uint *streams, uint first, uint steps) {\n" \
  "  if (steps == 0) return;\n"                                                   \
  "  size_t i = first + get_global_id(0);\n"                                      \
  "  streams[i] = advance(streams[i], steps);\n"                                  \
  "}\n"

enum { STREAMS = 65536, STREAM_BYTES = STREAMS * sizeof(cl_uint), GROUP_SIZE = 64 };

static inline cl_uint seed_of(size_t stream) { return (cl_uint)(stream + 1) * 2654435761u; }

static inline cl_uint* make_seeds(size_t count) {
  cl_uint* seeds = allocate(count * sizeof *seeds);
  for (size_t i = 0; i < count; i++) seeds[i] = seed_of(i);
  return seeds;
}

static inline cl_uint advance(cl_uint x, cl_uint steps) {
  for (cl_uint i = 0; i < steps; i++) {
    x ^= x << 13;
    x ^= x >> 17;
    x ^= x << 5;
  }
  return x;
}

/* A step is linear in the bits of the state, so any number of steps is one bit matrix. */
typedef struct {
  cl_uint column[32];
} Jump;

static inline cl_uint apply_jump(const Jump* jump, cl_uint x) {
  cl_uint result = 0;
  for (int bit = 0; bit < 32; bit++) result ^= jump->column[bit] & -(x >> bit & 1);
  return result;
}

static inline Jump make_jump(uint64_t steps) {
  Jump jump, power;
  for (int bit = 0; bit < 32; bit++) {
    jump.column[bit] = 1u << bit;
    power.column[bit] = advance(1u << bit, 1);
  }
  for (; steps; steps >>= 1) {
    Jump factor = power;
    for (int bit = 0; bit < 32; bit++) {
      if (steps & 1) jump.column[bit] = apply_jump(&factor, jump.column[bit]);
      power.column[bit] = apply_jump(&factor, factor.column[bit]);
    }
  }
  return jump;
}

static inline void check_streams(const cl_uint* streams, size_t first, size_t count,
                                 uint64_t steps) {
  Jump jump = make_jump(steps);
  for (size_t i = first; i < first + count; i++)
    require(streams[i] == (steps ? apply_jump(&jump, seed_of(i)) : seed_of(i)), "wrong result");
}

/* Host work: estimates pi from `draws` points of each of STREAMS streams. */
static inline double estimate_pi(const cl_uint* streams, int draws) {
  double height = 0;
  for (size_t i = 0; i < STREAMS; i++) {
    cl_uint state = streams[i];
    for (int draw = 0; draw < draws; draw++) {
      state = advance(state, 1);
      double x = state / 4294967296.0;
      height += sqrt(1 - x * x);
    }
  }
  return 4 * height / STREAMS / draws;
}

/* Arguments and OpenCL. A helper that enters a row returns in OWN_CODE. */

static double work_multiplier = 1;

static inline void begin(int argc, char** argv) {
  enter(OWN_CODE);
  if (argc > 1) work_multiplier = atof(argv[1]);
  if (argc > 2 || !(work_multiplier > 0 && work_multiplier <= 10000)) {
    fprintf(stderr, "usage: %s [work multiplier, above 0 and up to 10000]\n", argv[0]);
    exit(2);
  }
}

static inline cl_uint scaled(double steps) {
  return (cl_uint)fmin(fmax(steps * work_multiplier, 1), 2e9);
}

typedef struct {
  cl_device_id id;
  cl_context context;
  cl_command_queue queue;
} Device;

static inline cl_device_id find_device(cl_device_type type) {
  cl_platform_id platforms[16];
  cl_uint count = 0;
  CHECK(clGetPlatformIDs(16, platforms, &count));
  for (cl_uint i = 0; i < count && i < 16; i++) {
    cl_device_id id;
    if (clGetDeviceIDs(platforms[i], type, 1, &id, NULL) == CL_SUCCESS) return id;
  }
  return NULL;
}

static inline cl_command_queue make_queue(Device device, cl_command_queue_properties properties) {
  cl_int err;
  enter(STARTING);
  cl_command_queue queue = clCreateCommandQueue(device.context, device.id, properties, &err);
  CHECK(err);
  enter(OWN_CODE);
  return queue;
}

static inline void release_queue(cl_command_queue queue) {
  enter(STARTING);
  CHECK(clReleaseCommandQueue(queue));
  enter(OWN_CODE);
}

static inline Device open_device(cl_command_queue_properties properties) {
  cl_int err;
  enter(STARTING);
  Device device = {find_device(CL_DEVICE_TYPE_GPU), NULL, NULL};
  if (!device.id) device.id = find_device(CL_DEVICE_TYPE_ALL);
  require(device.id != NULL, "no OpenCL device");
  device.context = clCreateContext(NULL, 1, &device.id, NULL, NULL, &err);
  CHECK(err);
  device.queue = make_queue(device, properties);
  return device;
}

static inline void close_device(Device device) {
  release_queue(device.queue);
  enter(STARTING);
  CHECK(clReleaseContext(device.context));
  enter(OWN_CODE);
}

static inline cl_kernel build_kernel(Device device, const char* source, const char* options,
                                     const char* name) {
  cl_int err;
  enter(BUILDING);
  cl_program program = clCreateProgramWithSource(device.context, 1, &source, NULL, &err);
  CHECK(err);
  err = clBuildProgram(program, 1, &device.id, options, NULL, NULL);
  if (err != CL_SUCCESS) {
    char text[16384] = "";
    clGetProgramBuildInfo(program, device.id, CL_PROGRAM_BUILD_LOG, sizeof text, text, NULL);
    fprintf(stderr, "%s\n", text);
  }
  CHECK(err);
  cl_kernel kernel = clCreateKernel(program, name, &err);
  CHECK(err);
  CHECK(clReleaseProgram(program));
  enter(OWN_CODE);
  return kernel;
}

static inline cl_mem make_buffer(Device device, size_t bytes) {
  cl_int err;
  enter(UNCOUNTED);
  cl_mem buffer = clCreateBuffer(device.context, CL_MEM_READ_WRITE, bytes, NULL, &err);
  CHECK(err);
  enter(OWN_CODE);
  return buffer;
}

static inline void release_kernel_and_buffer(cl_kernel kernel, cl_mem buffer) {
  enter(UNCOUNTED);
  CHECK(clReleaseKernel(kernel));
  CHECK(clReleaseMemObject(buffer));
  enter(OWN_CODE);
}

/* The queue must be idle, here and in download, so that all the time is the copy's. */
static inline void upload(cl_command_queue queue, cl_mem to, const void* data, size_t bytes) {
  enter(COPIES);
  CHECK(clEnqueueWriteBuffer(queue, to, CL_TRUE, 0, bytes, data, 0, NULL, NULL));
  CHECK(clFinish(queue));
  enter(OWN_CODE);
}

static inline void download(cl_command_queue queue, cl_mem from, void* data, size_t bytes) {
  enter(COPIES);
  CHECK(clEnqueueReadBuffer(queue, from, CL_TRUE, 0, bytes, data, 0, NULL, NULL));
  enter(OWN_CODE);
}

static inline void launch(cl_command_queue queue, cl_kernel kernel, size_t items, cl_event* event) {
  size_t group_size = GROUP_SIZE;
  CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &group_size, 0, NULL, event));
}

static inline void launch_advance(cl_command_queue queue, cl_kernel kernel, cl_uint first,
                                  cl_uint steps, cl_event* event) {
  SET_ARG(kernel, 1, first);
  SET_ARG(kernel, 2, steps);
  launch(queue, kernel, STREAMS, event);
}

static inline void advance_and_wait(cl_command_queue queue, cl_kernel kernel, cl_uint first,
                                    cl_uint steps) {
  enter(KERNELS);
  launch_advance(queue, kernel, first, steps, NULL);
  CHECK(clFinish(queue));
  enter(OWN_CODE);
}

/* A launch with no work, which leaves only what a driver compiles at a first launch. */
static inline void warm_up(cl_command_queue queue, cl_kernel kernel) {
  enter(BUILDING);
  launch_advance(queue, kernel, 0, 0, NULL);
  CHECK(clFinish(queue));
  enter(OWN_CODE);
}

static inline cl_kernel prepare_advance(Device device, cl_mem streams) {
  cl_kernel kernel = build_kernel(device, ADVANCE_STREAMS_SOURCE, "", "advance_streams");
  SET_ARG(kernel, 0, streams);
  warm_up(device.queue, kernel);
  return kernel;
}

#endif
