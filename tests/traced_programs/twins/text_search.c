/* Text search: counts a four-letter word on each page of one volume of an archive, per query. */
#include "common.h"

enum { PAGE = 4096, PAGES = 1024, VOLUMES = 8, BYTES = PAGE * PAGES * VOLUMES };

static const char *SOURCE =
    "kernel void count(global const uchar *text, global uint *hits, uint word, int start,\n"
    "                  int page_size, int first) {\n"
    "    global const uchar *page = text + start + get_global_id(0) * page_size;\n"
    "    uint window = 0, found = 0;\n"
    "    for (int i = 0; i < page_size; i++) {\n"
    "        window = window << 8 | page[i];\n"
    "        found += window == word;\n"
    "    }\n"
    "    hits[first + get_global_id(0)] = found;\n"
    "}\n";

int main(int argc, char **argv) {
    Run run = begin_run(argc, argv);
    Session s = open_session(choose_device());
    cl_kernel count = build_kernel(s, SOURCE, "count");
    unsigned char *archive = allocate(BYTES);
    fill_noise(archive, BYTES, 2);
    for (int i = 0; i < BYTES; i++) archive[i] = 'a' + (archive[i] & 15);
    int queries = scaled(run, 160), page_size = PAGE;
    size_t hit_bytes = sizeof(cl_uint) * queries * PAGES;
    cl_mem text = make_buffer(s, BYTES, NULL), hits = make_buffer(s, hit_bytes, NULL);

    SET_ARG(count, 0, text);
    SET_ARG(count, 1, hits);
    SET_ARG(count, 4, page_size);
    for (int q = 0; q < queries; q++) {
        if (run.slow || q == 0) upload(s.queue, text, archive, BYTES);
        cl_uint word = 0x61616161u + (q * 2654435761u & 0x0f0f0f0fu);
        int start = q % VOLUMES * PAGES * PAGE, first = q * PAGES;
        SET_ARG(count, 2, word);
        SET_ARG(count, 3, start);
        SET_ARG(count, 5, first);
        launch(s.queue, count, PAGES);
    }
    cl_uint *result = allocate(hit_bytes);
    download(s.queue, hits, result, hit_bytes);
    uint64_t sum = checksum(0, result, hit_bytes);

    CHECK(clReleaseMemObject(text));
    CHECK(clReleaseMemObject(hits));
    CHECK(clReleaseKernel(count));
    close_session(s);
    free(archive);
    free(result);
    return end_run(run, sum);
}
