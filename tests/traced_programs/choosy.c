/* Finds its device as argv[1] says, prints the name and type that it is told, and launches once.
   gpu: asks for a GPU. context: makes a context for one. insists: lists all, and wants a GPU. */
#include "host.h"

int main(int argc, char **argv) {
  const char *way = argc > 1 ? argv[1] : "gpu";
  cl_uint platforms = 0, devices = 1;
  clGetPlatformIDs(1, &platform, &platforms);
  if (strcmp(way, "context") == 0) {
    context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_GPU, NULL, NULL, NULL);
    if (clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof device, &device, NULL)) return 4;
  } else {
    const cl_device_type wanted = strcmp(way, "gpu") == 0 ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_ALL;
    if (clGetDeviceIDs(platform, wanted, 1, &device, &devices)) return 4;
  }
  cl_device_type type = 0;
  char name[256] = "";
  clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
  clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL);
  printf("%u %u %s %s\n", platforms, devices, type == CL_DEVICE_TYPE_GPU ? "gpu" : "other", name);
  if (strcmp(way, "insists") == 0 && type != CL_DEVICE_TYPE_GPU) return 5;
  if (launch(start(), 10, NULL)) return 6;
  return clFinish(queue) != CL_SUCCESS;
}
