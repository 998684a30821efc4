/* An OpenCL loader that knows no layers. Like the one that CUDA ships, it takes its drivers from
   OCL_ICD_FILENAMES, in that order. It has only the functions that list platforms. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id *platforms, cl_uint *count) {
  cl_uint found = 0;
  char *names = strdup(getenv("OCL_ICD_FILENAMES"));
  for (char *rest, *name = strtok_r(names, ":", &rest); name; name = strtok_r(NULL, ":", &rest)) {
    void *(*find)(const char *) = dlsym(dlopen(name, RTLD_NOW), "clGetExtensionFunctionAddress");
    cl_int (*list)(cl_uint, cl_platform_id *, cl_uint *) = find("clIcdGetPlatformIDsKHR");
    if (found < room) list(1, &platforms[found], NULL);
    ++found;
  }
  free(names);
  if (count) *count = found;
  return CL_SUCCESS;
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t size, void *value,
                         size_t *size_out) {
  return (*(cl_icd_dispatch **)platform)->clGetPlatformInfo(platform, name, size, value, size_out);
}
