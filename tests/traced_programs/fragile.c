/* Correct programs that a careless tracer would harm. The first argument names one. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { COUNT = 65536, GROUP = 64 };

static const char *source =
    "kernel void look_up(global const int *index, global const int *table, global int *sum) {\n"
    "  sum[get_global_id(0)] += table[index[get_global_id(0)]];\n"
    "}\n";

static cl_context context;
static cl_command_queue queue;
static cl_kernel kernel;
static int host[COUNT];

static void open_device(void) {
  cl_platform_id platform;
  cl_device_id device;
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  queue = clCreateCommandQueue(context, device, 0, NULL);
  for (int i = 0; i < COUNT; ++i) host[i] = i;
}

static cl_program built(void) {
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  if (clBuildProgram(program, 0, NULL, "", NULL, NULL) != CL_SUCCESS) exit(9);
  return program;
}

static cl_program linked_with_header(void) {
  const char *name = "in_memory.h", *text = "#include \"in_memory.h\"\n";
  cl_program header = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  cl_program part = clCreateProgramWithSource(context, 1, &text, NULL, NULL);
  if (clCompileProgram(part, 0, NULL, "", 1, &header, &name, NULL, NULL) != CL_SUCCESS) exit(9);
  return clLinkProgram(context, 0, NULL, "", 1, &part, NULL, NULL, NULL);
}

static void make_kernel(cl_program program) {
  kernel = clCreateKernel(program, "look_up", NULL);
  for (int i = 0; i < 3; ++i) {
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof host, host, NULL);
    clSetKernelArg(kernel, i, sizeof buffer, &buffer);
  }
}

static cl_event launch(void) {
  const size_t items = COUNT, group = GROUP;
  cl_event event = NULL;
  clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &group, 0, NULL, &event);
  clFlush(queue);
  return event;
}

/* Each launch but the first is made by the callback of the one before. */
static sem_t chain_is_done;
static void CL_CALLBACK launch_next(cl_event event, cl_int status, void *unused) {
  static int launches = 0;
  if (launches++ == 20) sem_post(&chain_is_done);
  else clSetEventCallback(launch(), CL_COMPLETE, launch_next, NULL);
}

static void launch_in_a_chain(void) {
  sem_init(&chain_is_done, 0, 0);
  launch_next(NULL, CL_COMPLETE, NULL);
  sem_wait(&chain_is_done);
}

/* Launches under a lock that a callback is waiting for. It never waits for the device meanwhile. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_t main_thread;
static void CL_CALLBACK take_lock(cl_event event, cl_int status, void *unused) {
  if (pthread_equal(pthread_self(), main_thread)) return;
  pthread_mutex_lock(&lock);
  pthread_mutex_unlock(&lock);
}

static void launch_under_a_lock(void) {
  main_thread = pthread_self();
  pthread_mutex_lock(&lock);
  launch();
  cl_event gate = clCreateUserEvent(context, NULL);
  clEnqueueBarrierWithWaitList(queue, 1, &gate, NULL);
  clSetEventCallback(launch(), CL_COMPLETE, take_lock, NULL);
  clSetUserEventStatus(gate, CL_COMPLETE);
  for (int i = 0; i < 3; ++i) launch();
  pthread_mutex_unlock(&lock);
}

/* On a signal it saves its work, which lasts until a line arrives. A second signal would abort. */
static volatile sig_atomic_t signals = 0;
static void count_signal(int signal) { ++signals; }

static void save_on_signal(void) {
  signal(SIGINT, count_signal);
  signal(SIGTERM, count_signal);
  puts("working");
  fflush(stdout);
  while (signals == 0) usleep(1000);
  getchar();
  puts(signals == 1 ? "saved" : "aborted");
}

int main(int argc, char **argv) {
  const char *name = argv[1];
  if (!strcmp(name, "save")) return save_on_signal(), 0;
  open_device();
  if (!strcmp(name, "overrun")) host[0] = atoi(argv[2]);
  make_kernel(strcmp(name, "header") ? built() : linked_with_header());
  if (!strcmp(name, "chain")) launch_in_a_chain();
  else if (!strcmp(name, "lock")) launch_under_a_lock();
  else launch();
  clFinish(queue);
  puts("done");
  return 0;
}
