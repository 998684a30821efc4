/* A layer of a user's own. It prints a line for each context, and has one function that no
   specification knows. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <stdio.h>
#include <string.h>

static const cl_icd_dispatch *behind;
static cl_icd_dispatch hooks;

static cl_context make_context(const cl_context_properties *properties, cl_uint count,
                               const cl_device_id *devices,
                               void (*notify)(const char *, const void *, size_t, void *), void *data,
                               cl_int *error) {
  puts("own layer");
  return behind->clCreateContext(properties, count, devices, notify, data, error);
}

static cl_int sum(cl_command_queue queue, int a, int b, int c, int d, int e, int f, long g) {
  return a + b + c + d + e + f + g;
}

static void *find_function(cl_platform_id platform, const char *name) {
  if (!strcmp(name, "clEnqueueSumEXT")) return sum;
  return behind->clGetExtensionFunctionAddressForPlatform(platform, name);
}

cl_int clGetLayerInfo(cl_layer_info name, size_t size, void *value, size_t *size_out) {
  *(cl_layer_api_version *)value = CL_LAYER_API_VERSION_100;
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch *target, cl_uint *entries_out,
                   const cl_icd_dispatch **table_out) {
  behind = target;
  hooks.clCreateContext = make_context;
  hooks.clGetExtensionFunctionAddressForPlatform = find_function;
  *entries_out = entries;
  *table_out = &hooks;
  return CL_SUCCESS;
}
