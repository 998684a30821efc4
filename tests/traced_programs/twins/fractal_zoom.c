/* Graphics: renders a long-exposure zoom into the Mandelbrot set, in fixed-point arithmetic. */
#include "common.h"

enum { SIDE = 512, PIXELS = SIDE * SIDE };

static const char *SOURCE =
    "kernel void expose(global uint *image, int side, int span) {\n"
    "    const long one = 1L << 24;\n"
    "    int i = get_global_id(0), n = 0;\n"
    "    long cx = (long)(i % side - side / 2) * span - one * 3 / 4;\n"
    "    long cy = (long)(i / side - side / 2) * span + one / 8, x = 0, y = 0;\n"
    "    for (; n < 256 && x * x + y * y < 4 * one * one; n++) {\n"
    "        long next = ((x * x - y * y) >> 24) + cx;\n"
    "        y = ((x * y) >> 23) + cy;\n"
    "        x = next;\n"
    "    }\n"
    "    image[i] += n;\n"
    "}\n";

int main(int argc, char **argv) {
    Run run = begin_run(argc, argv);
    cl_device_id device = run.slow ? find_device(CL_DEVICE_TYPE_CPU) : choose_device();
    if (!device) {
        fprintf(stderr, "no OpenCL CPU device\n");
        return 1;
    }
    Session s = open_session(device);
    cl_kernel expose = build_kernel(s, SOURCE, "expose");
    static cl_uint picture[PIXELS];
    cl_mem image = make_buffer(s, sizeof picture, picture);
    int side = SIDE;
    SET_ARG(expose, 0, image);
    SET_ARG(expose, 1, side);

    for (int frame = 0; frame < scaled(run, 16); frame++) {
        int span = 1 + 800000 / (8 + frame);
        SET_ARG(expose, 2, span);
        launch(s.queue, expose, PIXELS);
    }
    download(s.queue, image, picture, sizeof picture);

    CHECK(clReleaseMemObject(image));
    CHECK(clReleaseKernel(expose));
    close_session(s);
    return end_run(run, checksum(0, picture, sizeof picture));
}
