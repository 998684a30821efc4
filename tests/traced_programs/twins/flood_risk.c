/* Hydrology: simulates a reservoir under random rain and ranks the scenarios by overflow. */
#include "common.h"

enum { SCENARIOS = 16384 };

static const char *SOURCE =
    "kernel void simulate(global int *overflow, int capacity) {\n"
    "    uint r = get_global_id(0) * 2654435761u + 7;\n"
    "    int level = capacity / 2, spilled = 0;\n"
    "    for (int day = 0; day < 730; day++) {\n"
    "        r = r * 1664525u + 1013904223u;\n"
    "        level = max(level + (int)(r >> 24) - 120, 0);\n"
    "        spilled += max(level - capacity, 0);\n"
    "        level = min(level, capacity);\n"
    "    }\n"
    "    overflow[get_global_id(0)] = spilled;\n"
    "}\n";

static void insertion_sort(int *values, int n) {
    for (int i = 1; i < n; i++) {
        int value = values[i], j = i;
        for (; j > 0 && values[j - 1] > value; j--) values[j] = values[j - 1];
        values[j] = value;
    }
}

static int compare(const void *a, const void *b) {
    int x = *(const int *)a, y = *(const int *)b;
    return (x > y) - (x < y);
}

int main(int argc, char **argv) {
    Run run = begin_run(argc, argv);
    Session s = open_session(choose_device());
    cl_kernel simulate = build_kernel(s, SOURCE, "simulate");
    static int ranked[SCENARIOS];
    cl_mem overflow = make_buffer(s, sizeof ranked, NULL);
    SET_ARG(simulate, 0, overflow);

    uint64_t sum = 0;
    for (int design = 0; design < scaled(run, 16); design++) {
        int capacity = 500 + 10 * design;
        SET_ARG(simulate, 1, capacity);
        launch(s.queue, simulate, SCENARIOS);
        download(s.queue, overflow, ranked, sizeof ranked);
        if (run.slow) insertion_sort(ranked, SCENARIOS);
        else qsort(ranked, SCENARIOS, sizeof ranked[0], compare);
        sum = checksum(sum, ranked, sizeof ranked);
    }

    CHECK(clReleaseMemObject(overflow));
    CHECK(clReleaseKernel(simulate));
    close_session(s);
    return end_run(run, sum);
}
