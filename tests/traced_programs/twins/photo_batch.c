/* Image batch: removes noise from grey photos with an edge-preserving filter. */
#include "common.h"

enum { SIDE = 512, PIXELS = SIDE * SIDE };

static const char *SOURCE =
    "kernel void denoise(global const uchar *in, global uchar *out, int side) {\n"
    "    int i = get_global_id(0), x = i % side, y = i / side, sum = 0, weights = 0;\n"
    "    for (int dy = -3; dy <= 3; dy++)\n"
    "        for (int dx = -3; dx <= 3; dx++) {\n"
    "            int p = in[clamp(y + dy, 0, side - 1) * side + clamp(x + dx, 0, side - 1)];\n"
    "            int weight = 256 - (int)abs(p - in[i]);\n"
    "            sum += weight * p;\n"
    "            weights += weight;\n"
    "        }\n"
    "    out[i] = sum / weights;\n"
    "}\n";

int main(int argc, char **argv) {
    Run run = begin_run(argc, argv);
    Session s = open_session(choose_device());
    int photos = scaled(run, 20), side = SIDE;
    size_t bytes = (size_t)photos * PIXELS;
    unsigned char *album = allocate(bytes), *cleaned = allocate(bytes);
    fill_noise(album, bytes, 1);
    cl_mem in = make_buffer(s, PIXELS, NULL), out = make_buffer(s, PIXELS, NULL);

    cl_kernel kept = run.slow ? NULL : build_kernel(s, SOURCE, "denoise");
    for (size_t at = 0; at < bytes; at += PIXELS) {
        cl_kernel denoise = kept ? kept : build_kernel(s, SOURCE, "denoise");
        SET_ARG(denoise, 0, in);
        SET_ARG(denoise, 1, out);
        SET_ARG(denoise, 2, side);
        upload(s.queue, in, album + at, PIXELS);
        launch(s.queue, denoise, PIXELS);
        download(s.queue, out, cleaned + at, PIXELS);
        if (!kept) CHECK(clReleaseKernel(denoise));
    }
    uint64_t sum = checksum(0, cleaned, bytes);

    if (kept) CHECK(clReleaseKernel(kept));
    CHECK(clReleaseMemObject(in));
    CHECK(clReleaseMemObject(out));
    close_session(s);
    free(album);
    free(cleaned);
    return end_run(run, sum);
}
