/* Links no loader. It opens each file that it is given, and prints the name of its first platform.
   A "-" closes the last one. A "+" loads the layer as Khronos' newest loader does, in front of the
   last one, and asks through that. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void print_platform(const cl_icd_dispatch *functions) {
  cl_platform_id platform;
  char name[256] = "";
  functions->clGetPlatformIDs(1, &platform, NULL);
  functions->clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, NULL);
  puts(name);
}

static const cl_icd_dispatch *behind_layer(const cl_icd_dispatch *functions) {
  cl_int (*start)(cl_uint, const cl_icd_dispatch *, cl_uint *, const cl_icd_dispatch **, void *) =
      dlsym(dlopen(getenv("OPENCL_LAYERS"), RTLD_NOW), "clInitLayerWithProperties");
  cl_uint entries = sizeof *functions / sizeof(void *);
  const cl_icd_dispatch *layer = NULL;
  start(entries, functions, &entries, &layer, NULL);
  return layer;
}

int main(int argc, char **argv) {
  void *loader = NULL;
  cl_icd_dispatch functions = {0};
  for (int i = 1; i < argc; ++i) {
    if (!strcmp(argv[i], "-")) {
      dlclose(loader);
    } else if (!strcmp(argv[i], "+")) {
      print_platform(behind_layer(&functions));
    } else {
      loader = dlopen(argv[i], RTLD_NOW | RTLD_DEEPBIND);
      functions.clGetPlatformIDs = dlsym(loader, "clGetPlatformIDs");
      functions.clGetPlatformInfo = dlsym(loader, "clGetPlatformInfo");
      print_platform(&functions);
    }
  }
  return 0;
}
