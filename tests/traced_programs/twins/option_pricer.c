/* Finance: prices Asian call options, one request per strike, by Monte Carlo. */
#include "common.h"

enum { PATHS = 32768 };

static const char *SOURCE =
    "kernel void payoff(global float *out, float strike) {\n"
    "    uint r = get_global_id(0) * 2654435761u + 1;\n"
    "    float spot = 100, total = 0;\n"
    "    for (int day = 0; day < 252; day++) {\n"
    "        r = r * 1664525u + 1013904223u;\n"
    "        spot *= 0.98f + (r >> 8) * (0.04f / 16777216);\n"
    "        total += spot;\n"
    "    }\n"
    "    out[get_global_id(0)] = fmax(total / 252 - strike, 0.0f);\n"
    "}\n";

typedef struct { Session s; cl_kernel payoff; cl_mem paths; } Pricer;

static Pricer open_pricer(cl_device_id device) {
    Session s = open_session(device);
    Pricer p = {s, build_kernel(s, SOURCE, "payoff"), make_buffer(s, PATHS * sizeof(float), NULL)};
    return p;
}

static void close_pricer(Pricer p) {
    CHECK(clReleaseMemObject(p.paths));
    CHECK(clReleaseKernel(p.payoff));
    close_session(p.s);
}

static double price(Pricer p, float strike) {
    static float payoffs[PATHS];
    SET_ARG(p.payoff, 0, p.paths);
    SET_ARG(p.payoff, 1, strike);
    launch(p.s.queue, p.payoff, PATHS);
    download(p.s.queue, p.paths, payoffs, sizeof payoffs);
    double total = 0;
    for (int i = 0; i < PATHS; i++) total += payoffs[i];
    return total / PATHS;
}

int main(int argc, char **argv) {
    Run run = begin_run(argc, argv);
    cl_device_id device = choose_device();
    Pricer pricer = open_pricer(device);
    uint64_t sum = 0;
    for (int request = 0; request < scaled(run, 16); request++) {
        if (run.slow && request > 0) { /* a clean slate for each request */
            close_pricer(pricer);
            pricer = open_pricer(device);
        }
        double value = price(pricer, 90 + 0.5f * request);
        sum = checksum(sum, &value, sizeof value);
    }
    close_pricer(pricer);
    return end_run(run, sum);
}
