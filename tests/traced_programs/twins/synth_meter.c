/* Audio: renders long synthesizer takes and measures the loudness of each block. */
#include "common.h"

enum { BLOCKS = 4096, BLOCK = 2560, SAMPLES = BLOCKS * BLOCK };

static const char *SOURCE =
    "kernel void render(global int *track, uint pitch) {\n"
    "    uint t = get_global_id(0);\n"
    "    track[t] = (int)((t * pitch) & 4095) + (int)((t * (pitch + 3)) & 4095) - 4095;\n"
    "}\n"
    "kernel void meter(global const int *track, global uint *levels, int block, int first) {\n"
    "    int b = get_global_id(0);\n"
    "    uint level = 0;\n"
    "    for (int i = 0; i < block; i++) level += abs(track[b * block + i]);\n"
    "    levels[first + b] = level;\n"
    "}\n";

int main(int argc, char **argv) {
    Run run = begin_run(argc, argv);
    Session s = open_session(choose_device());
    cl_program program = build_program(s, SOURCE);
    cl_kernel render = make_kernel(program, "render"), meter = make_kernel(program, "meter");
    int takes = scaled(run, 50), block = BLOCK;
    size_t track_bytes = SAMPLES * sizeof(cl_int), bytes = sizeof(cl_uint) * takes * BLOCKS;
    cl_mem levels = make_buffer(s, bytes, NULL);

    cl_mem kept = run.slow ? NULL : make_buffer(s, track_bytes, NULL);
    for (int take = 0; take < takes; take++) {
        cl_mem track = kept ? kept : make_buffer(s, track_bytes, NULL);
        int pitch = 20 + take, first = take * BLOCKS;
        SET_ARG(render, 0, track);
        SET_ARG(render, 1, pitch);
        launch(s.queue, render, SAMPLES);
        SET_ARG(meter, 0, track);
        SET_ARG(meter, 1, levels);
        SET_ARG(meter, 2, block);
        SET_ARG(meter, 3, first);
        launch(s.queue, meter, BLOCKS);
        if (take % 2) CHECK(clFinish(s.queue)); /* at most two takes in flight */
        if (!kept) CHECK(clReleaseMemObject(track));
    }
    cl_uint *result = allocate(bytes);
    download(s.queue, levels, result, bytes);
    uint64_t sum = checksum(0, result, bytes);

    if (kept) CHECK(clReleaseMemObject(kept));
    CHECK(clReleaseMemObject(levels));
    CHECK(clReleaseKernel(render));
    CHECK(clReleaseKernel(meter));
    CHECK(clReleaseProgram(program));
    close_session(s);
    free(result);
    return end_run(run, sum);
}
