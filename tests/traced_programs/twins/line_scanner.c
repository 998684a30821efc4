/* Inspection: triggers a line camera and finds the best match of each patch further along. */
#include "common.h"

enum { PIXELS = 8192, REACH = 200, PATCH = 16, LINE = PIXELS + REACH + PATCH, SLOTS = 4 };

static const char *SOURCE =
    "kernel void match(global const uchar *line, global int *shifts, int reach) {\n"
    "    int i = get_global_id(0), best = INT_MAX, shift = 0;\n"
    "    int16 patch = convert_int16(vload16(0, line + i));\n"
    "    for (int j = 1; j <= reach; j++) {\n"
    "        int16 d = convert_int16(vload16(0, line + i + j)) - patch;\n"
    "        d *= d;\n"
    "        int8 a = d.lo + d.hi;\n"
    "        int4 b = a.lo + a.hi;\n"
    "        int cost = b.x + b.y + b.z + b.w;\n"
    "        if (cost < best) { best = cost; shift = j; }\n"
    "    }\n"
    "    shifts[i] = shift;\n"
    "}\n";

typedef struct { cl_uchar line[LINE]; cl_int shifts[PIXELS]; cl_event done; } Slot;

/* Stands in for the camera, whose exposure takes 3 ms. */
static void capture(Slot *slot, int frame) {
    nanosleep(&(struct timespec){0, 3000000}, NULL);
    fill_noise(slot->line, LINE, frame);
}

static uint64_t collect(Slot *slot, uint64_t sum) {
    if (!slot->done) return sum;
    CHECK(clWaitForEvents(1, &slot->done));
    CHECK(clReleaseEvent(slot->done));
    slot->done = NULL;
    return checksum(sum, slot->shifts, sizeof slot->shifts);
}

int main(int argc, char **argv) {
    Run run = begin_run(argc, argv);
    Session s = open_session(choose_device());
    cl_kernel match = build_kernel(s, SOURCE, "match");
    static Slot slots[SLOTS];
    cl_mem line = make_buffer(s, LINE, NULL);
    cl_mem shifts = make_buffer(s, sizeof slots[0].shifts, NULL);
    int frames = scaled(run, 130), reach = REACH;
    SET_ARG(match, 0, line);
    SET_ARG(match, 1, shifts);
    SET_ARG(match, 2, reach);

    uint64_t sum = 0;
    for (int frame = 0; frame < frames; frame++) {
        Slot *slot = &slots[frame % SLOTS];
        sum = collect(slot, sum);
        capture(slot, frame);
        upload(s.queue, line, slot->line, LINE);
        if (run.slow) CHECK(clFinish(s.queue));
        launch(s.queue, match, PIXELS);
        if (run.slow) CHECK(clFinish(s.queue));
        CHECK(clEnqueueReadBuffer(s.queue, shifts, run.slow ? CL_TRUE : CL_FALSE, 0,
                                  sizeof slot->shifts, slot->shifts, 0, NULL, &slot->done));
        CHECK(clFlush(s.queue));
    }
    for (int i = 0; i < SLOTS; i++) sum = collect(&slots[(frames + i) % SLOTS], sum);

    CHECK(clReleaseMemObject(line));
    CHECK(clReleaseMemObject(shifts));
    CHECK(clReleaseKernel(match));
    close_session(s);
    return end_run(run, sum);
}
