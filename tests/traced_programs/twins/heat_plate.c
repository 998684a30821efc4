/* Engineering: lets heat spread over a periodic plate, in fixed-point arithmetic. */
#include "common.h"

enum { SIDE = 2048, CELLS = SIDE * SIDE };

static const char *SOURCE =
    "kernel void diffuse(global const uint *in, global uint *out, uint side) {\n"
    "    uint i = get_global_id(0), wrap = side * side - 1;\n"
    "    out[i] = in[i] / 2 + in[(i - 1) & wrap] / 8 + in[(i + 1) & wrap] / 8\n"
    "           + in[(i - side) & wrap] / 8 + in[(i + side) & wrap] / 8;\n"
    "}\n";

int main(int argc, char **argv) {
    Run run = begin_run(argc, argv);
    Session s = open_session(choose_device());
    cl_kernel diffuse = build_kernel(s, SOURCE, "diffuse");
    size_t bytes = CELLS * sizeof(cl_uint);
    cl_uint *plate = allocate(bytes), side = SIDE;
    fill_noise(plate, bytes, 3);
    cl_mem from = make_buffer(s, bytes, NULL), to = make_buffer(s, bytes, NULL);

    int steps = scaled(run, 120);
    SET_ARG(diffuse, 2, side);
    for (int step = 0; step < steps; step++) {
        if (run.slow || step == 0) upload(s.queue, from, plate, bytes);
        SET_ARG(diffuse, 0, from);
        SET_ARG(diffuse, 1, to);
        launch(s.queue, diffuse, CELLS);
        if (run.slow || step == steps - 1) download(s.queue, to, plate, bytes);
        cl_mem old = from;
        from = to;
        to = old;
    }
    uint64_t sum = checksum(0, plate, bytes);

    CHECK(clReleaseMemObject(from));
    CHECK(clReleaseMemObject(to));
    CHECK(clReleaseKernel(diffuse));
    close_session(s);
    free(plate);
    return end_run(run, sum);
}
