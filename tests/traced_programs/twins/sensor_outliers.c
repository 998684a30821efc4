/* Telemetry: scores each sensor record by the distance to its nearest neighbour in the batch. */
#include "common.h"

enum { RECORDS = 8192, CHANNELS = 16, COMPARED = 512 };
typedef struct { cl_uchar channel[CHANNELS]; } Record;

static const char *SOURCE =
    "kernel void score(global const uchar16 *records, global int *scores, int n, int compared) {\n"
    "    int i = get_global_id(0), best = INT_MAX;\n"
    "    int16 mine = convert_int16(records[i]);\n"
    "    for (int j = 1; j <= compared; j++) {\n"
    "        int16 d = convert_int16(records[(i + j) & (n - 1)]) - mine;\n"
    "        d *= d;\n"
    "        int8 a = d.lo + d.hi;\n"
    "        int4 b = a.lo + a.hi;\n"
    "        best = min(best, b.x + b.y + b.z + b.w);\n"
    "    }\n"
    "    scores[i] = best;\n"
    "}\n";

int main(int argc, char **argv) {
    Run run = begin_run(argc, argv);
    Session s = open_session(choose_device());
    cl_kernel score = build_kernel(s, SOURCE, "score");
    static Record batch[RECORDS];
    static cl_int result[RECORDS];
    cl_mem records = make_buffer(s, sizeof batch, NULL);
    cl_mem scores = make_buffer(s, sizeof result, NULL);
    int n = RECORDS, compared = COMPARED;
    SET_ARG(score, 0, records);
    SET_ARG(score, 1, scores);
    SET_ARG(score, 2, n);
    SET_ARG(score, 3, compared);

    uint64_t sum = 0;
    for (int b = 0; b < scaled(run, 30); b++) {
        fill_noise(batch, sizeof batch, b);
        if (run.slow) {
            for (int i = 0; i < RECORDS; i++)
                CHECK(clEnqueueWriteBuffer(s.queue, records, CL_FALSE, i * sizeof(Record),
                                           sizeof(Record), &batch[i], 0, NULL, NULL));
        } else {
            upload(s.queue, records, batch, sizeof batch);
        }
        launch(s.queue, score, RECORDS);
        download(s.queue, scores, result, sizeof result);
        sum = checksum(sum, result, sizeof result);
    }

    CHECK(clReleaseMemObject(records));
    CHECK(clReleaseMemObject(scores));
    CHECK(clReleaseKernel(score));
    close_session(s);
    return end_run(run, sum);
}
