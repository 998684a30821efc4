/* Shared helpers: error check, arguments, device choice, clock, checksum. */
#ifndef COMMON_H
#define COMMON_H
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define CHECK(call) check((call), #call, __FILE__, __LINE__)
#define SET_ARG(kernel, i, value) CHECK(clSetKernelArg(kernel, i, sizeof(value), &(value)))

typedef struct { int slow; double scale, start; } Run;
typedef struct { cl_device_id device; cl_context context; cl_command_queue queue; } Session;

static inline void check(cl_int err, const char *what, const char *file, int line) {
    if (err == CL_SUCCESS) return;
    fprintf(stderr, "%s:%d: %s: OpenCL error %d\n", file, line, what, err);
    exit(1);
}

static inline double now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec + t.tv_nsec * 1e-9;
}

static inline Run begin_run(int argc, char **argv) {
    Run run = {argc > 1 && !strcmp(argv[1], "slow"), argc > 2 ? atof(argv[2]) : 1, now()};
    if (argc < 2 || argc > 3 || (!run.slow && strcmp(argv[1], "fixed")) ||
        !(run.scale > 0 && run.scale <= 1000)) {
        fprintf(stderr, "usage: %s slow|fixed [scale, above 0 and up to 1000]\n", argv[0]);
        exit(2);
    }
    return run;
}

static inline int scaled(Run run, int count) {
    int n = (int)(count * run.scale);
    return n < 1 ? 1 : n;
}

static inline int end_run(Run run, uint64_t sum) {
    printf("checksum %016llx\n", (unsigned long long)sum);
    fprintf(stderr, "wall %.3f s\n", now() - run.start);
    return 0;
}

/* Folds whole 32-bit words into a running checksum. */
static inline uint64_t checksum(uint64_t sum, const void *data, size_t bytes) {
    for (size_t i = 0; i + 4 <= bytes; i += 4) {
        uint32_t word;
        memcpy(&word, (const char *)data + i, 4);
        sum = sum * 1099511628211u + word;
    }
    return sum;
}

static inline void *allocate(size_t bytes) {
    void *p = calloc(1, bytes);
    if (!p) {
        perror("calloc");
        exit(1);
    }
    return p;
}

/* Stands in for input files: reproducible noise, in whole 64-bit words. */
static inline void fill_noise(void *data, size_t bytes, uint64_t seed) {
    for (size_t i = 0; i < bytes / 8; i++) {
        uint64_t x = (i + (seed << 32) + 1) * 0x9e3779b97f4a7c15u;
        x = (x ^ (x >> 31)) * 0xbf58476d1ce4e5b9u;
        x ^= x >> 29;
        memcpy((char *)data + 8 * i, &x, 8);
    }
}

/* The first device of a type on any platform, or NULL. */
static inline cl_device_id find_device(cl_device_type type) {
    cl_platform_id platforms[16];
    cl_uint count = 0;
    CHECK(clGetPlatformIDs(16, platforms, &count));
    for (cl_uint i = 0; i < count && i < 16; i++) {
        cl_device_id device;
        if (clGetDeviceIDs(platforms[i], type, 1, &device, NULL) == CL_SUCCESS) return device;
    }
    return NULL;
}

/* The first GPU, else the first device. */
static inline cl_device_id choose_device(void) {
    cl_device_id device = find_device(CL_DEVICE_TYPE_GPU);
    if (!device) device = find_device(CL_DEVICE_TYPE_ALL);
    if (!device) CHECK(CL_DEVICE_NOT_FOUND);
    return device;
}

static inline cl_command_queue make_queue(Session s) {
    cl_int err;
    cl_command_queue queue = clCreateCommandQueue(s.context, s.device, 0, &err);
    CHECK(err);
    return queue;
}

static inline Session open_session(cl_device_id device) {
    cl_int err;
    Session s = {device, clCreateContext(NULL, 1, &device, NULL, NULL, &err), NULL};
    CHECK(err);
    s.queue = make_queue(s);
    return s;
}

static inline void close_session(Session s) {
    CHECK(clReleaseCommandQueue(s.queue));
    CHECK(clReleaseContext(s.context));
}

static inline cl_program build_program(Session s, const char *source) {
    cl_int err;
    cl_program program = clCreateProgramWithSource(s.context, 1, &source, NULL, &err);
    CHECK(err);
    err = clBuildProgram(program, 1, &s.device, "", NULL, NULL);
    if (err != CL_SUCCESS) {
        char log[16384] = "";
        clGetProgramBuildInfo(program, s.device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
        fprintf(stderr, "%s\n", log);
    }
    CHECK(err);
    return program;
}

static inline cl_kernel make_kernel(cl_program program, const char *name) {
    cl_int err;
    cl_kernel kernel = clCreateKernel(program, name, &err);
    CHECK(err);
    return kernel;
}

/* For sources with one kernel; the program lives as long as the kernel does. */
static inline cl_kernel build_kernel(Session s, const char *source, const char *name) {
    cl_program program = build_program(s, source);
    cl_kernel kernel = make_kernel(program, name);
    CHECK(clReleaseProgram(program));
    return kernel;
}

/* A device buffer, filled from `initial` unless that is NULL. */
static inline cl_mem make_buffer(Session s, size_t bytes, void *initial) {
    cl_int err;
    cl_mem_flags flags = CL_MEM_READ_WRITE | (initial ? CL_MEM_COPY_HOST_PTR : 0);
    cl_mem buffer = clCreateBuffer(s.context, flags, bytes, initial, &err);
    CHECK(err);
    return buffer;
}

/* `items` must be a multiple of 64. */
static inline void launch(cl_command_queue queue, cl_kernel kernel, size_t items) {
    size_t group = 64;
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &group, 0, NULL, NULL));
}

/* Enqueues an upload; `data` must stay as it is until the copy has run. */
static inline void upload(cl_command_queue queue, cl_mem to, const void *data, size_t bytes) {
    CHECK(clEnqueueWriteBuffer(queue, to, CL_FALSE, 0, bytes, data, 0, NULL, NULL));
}

/* Downloads and waits for the bytes. */
static inline void download(cl_command_queue queue, cl_mem from, void *data, size_t bytes) {
    CHECK(clEnqueueReadBuffer(queue, from, CL_TRUE, 0, bytes, data, 0, NULL, NULL));
}

#endif
