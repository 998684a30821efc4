/* Does one thing so often that the layer takes a short cut, or meets a limit. */
#include "host.h"

enum { ROUNDS = 50000, WIDTH = 1000, HEIGHT = 300 };

/* One call in 1,000 fails. The launch gets a new buffer, which may have the old one's handle. */
static void set_arguments(cl_kernel kernel) {
  cl_mem values = new_buffer(ITEMS * sizeof(float));
  for (int round = 0; round < ROUNDS; ++round) {
    clSetKernelArg(kernel, 0, sizeof values, &values);
    if (clSetKernelArg(kernel, round % 1000 == 0 ? 7 : 1, sizeof round, &round) != CL_SUCCESS)
      putchar('x');
  }
  clReleaseMemObject(values);
  values = new_buffer(2 * ITEMS * sizeof(float));
  clSetKernelArg(kernel, 0, sizeof values, &values);
  launch(kernel, 12345, NULL);
}

/* Sends an image the same bytes from rows with and without gaps. At last one byte differs. */
static void send_rows(void) {
  static char dense[HEIGHT][WIDTH], spaced[HEIGHT][WIDTH + 24];
  for (int i = 0; i < HEIGHT * WIDTH; ++i) dense[i / WIDTH][i % WIDTH] = (char)(i % 251);
  const cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
  const cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, WIDTH / 4, HEIGHT};
  const size_t origin[3] = {0}, region[3] = {WIDTH / 4, HEIGHT, 1};
  cl_mem image = clCreateImage(context, CL_MEM_READ_ONLY, &format, &shape, NULL, NULL);
  for (int row = 0; row < HEIGHT; ++row) memcpy(spaced[row], dense[row], WIDTH);
  for (int round = 0; round < 6; ++round) {
    if (round == 5) ++spaced[HEIGHT - 1][WIDTH - 1];
    clEnqueueWriteImage(queue, image, CL_TRUE, origin, region, round % 2 ? WIDTH + 24 : 0, 0,
                        round % 2 ? (void*)spaced : dense, 0, NULL, NULL);
  }
}

static void launch_kernels(int count) {
  char *source = calloc(count, 80), name[16];
  for (int i = 0; i < count; ++i)
    sprintf(source + strlen(source), "kernel void k%d(global int *x, int y) { x[0] = y; }\n", i);
  cl_program program = program_from(source);
  cl_mem values = new_buffer(sizeof(int));
  for (int i = 0; i < count; ++i) {
    sprintf(name, "k%d", i);
    cl_kernel kernel = clCreateKernel(program, name, NULL);
    clSetKernelArg(kernel, 0, sizeof values, &values);
    clSetKernelArg(kernel, 1, sizeof i, &i);
    clEnqueueTask(queue, kernel, 0, NULL, NULL);
  }
}

/* Each launch has a call stack of its own. */
static void launch_from_tree(cl_kernel kernel, int depth) {
  if (depth == 0) {
    launch(kernel, 0, NULL);
    return;
  }
  launch_from_tree(kernel, depth - 1);
  launch_from_tree(kernel, depth - 1);
}

/* Reads a zero so many times, and then `last`. */
static void read_often(cl_kernel kernel, int count, int last) {
  cl_mem values = new_buffer(ITEMS * sizeof(float));
  clSetKernelArg(kernel, 0, sizeof values, &values);
  launch(kernel, 0, NULL);
  int value;
  for (int i = 0; i < count; ++i)
    clEnqueueReadBuffer(queue, values, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL);
  clEnqueueWriteBuffer(queue, values, CL_TRUE, 0, sizeof last, &last, 0, NULL, NULL);
  clEnqueueReadBuffer(queue, values, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL);
}

int main(int argc, char** argv) {
  cl_kernel kernel = start();
  if (strcmp(argv[1], "arguments") == 0) set_arguments(kernel);
  if (strcmp(argv[1], "rows") == 0) send_rows();
  if (strcmp(argv[1], "kernels") == 0 && argc > 2) launch_kernels(atoi(argv[2]));
  if (strcmp(argv[1], "stacks") == 0) launch_from_tree(kernel, 14);
  if (strcmp(argv[1], "reads") == 0 && argc > 3) read_often(kernel, atoi(argv[2]), atoi(argv[3]));
  clFinish(queue);
}
