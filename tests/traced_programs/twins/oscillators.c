/* Simulation: integrates an ensemble of nonlinear springs over many time steps. */
#include "common.h"

enum { SPRINGS = 128, STEPS_PER_SECOND = 4000 };

static const char *SOURCE =
    "#pragma OPENCL FP_CONTRACT OFF\n"
    "kernel void advance(global float2 *state, int steps) {\n"
    "    float2 s = state[get_global_id(0)];\n"
    "    for (int t = 0; t < steps; t++) {\n"
    "        s.y -= 0.00025f * (s.x + s.x * s.x * s.x);\n"
    "        s.x += 0.00025f * s.y;\n"
    "    }\n"
    "    state[get_global_id(0)] = s;\n"
    "}\n";

int main(int argc, char **argv) {
    Run run = begin_run(argc, argv);
    Session s = open_session(choose_device());
    cl_kernel advance = build_kernel(s, SOURCE, "advance");
    float state[SPRINGS][2];
    for (int i = 0; i < SPRINGS; i++) {
        state[i][0] = 0.5f + 0.01f * i;
        state[i][1] = 0;
    }
    cl_mem springs = make_buffer(s, sizeof state, state);

    int steps_per_launch = run.slow ? 1 : STEPS_PER_SECOND;
    SET_ARG(advance, 0, springs);
    SET_ARG(advance, 1, steps_per_launch);
    uint64_t sum = 0;
    for (int report = 0; report < scaled(run, 10); report++) {
        for (int t = 0; t < 5 * STEPS_PER_SECOND; t += steps_per_launch)
            launch(s.queue, advance, SPRINGS);
        download(s.queue, springs, state, sizeof state);
        sum = checksum(sum, state, sizeof state);
    }

    CHECK(clReleaseMemObject(springs));
    CHECK(clReleaseKernel(advance));
    close_session(s);
    return end_run(run, sum);
}
