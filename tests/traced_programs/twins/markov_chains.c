/* Statistics: two threads, each with its own queue, raise a transition matrix to a high power. */
#include "common.h"
#include <pthread.h>

enum { STATES = 256, CELLS = STATES * STATES, WORKERS = 2 };

static const char *SOURCE =
    "kernel void multiply(global const float *a, global const float *b, global float *c, int n) {\n"
    "    int i = get_global_id(0), row = i / n, column = i % n;\n"
    "    float sum = 0;\n"
    "    for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];\n"
    "    c[i] = sum;\n"
    "}\n";

typedef struct { Session s; cl_kernel multiply; int id, steps; uint64_t sum; } Worker;

static void random_chain(float *matrix, int seed) {
    for (int row = 0; row < STATES; row++) {
        unsigned char weights[STATES];
        fill_noise(weights, sizeof weights, seed * STATES + row);
        float total = 0;
        for (int i = 0; i < STATES; i++) total += weights[i];
        for (int i = 0; i < STATES; i++) matrix[row * STATES + i] = weights[i] / total;
    }
}

static void *work(void *argument) {
    Worker *w = argument;
    size_t bytes = CELLS * sizeof(float);
    float *matrix = allocate(bytes);
    random_chain(matrix, w->id);
    cl_mem chain = make_buffer(w->s, bytes, matrix);
    cl_mem powers[2] = {make_buffer(w->s, bytes, NULL), make_buffer(w->s, bytes, NULL)};
    cl_mem current = chain;
    int n = STATES;
    SET_ARG(w->multiply, 1, chain);
    SET_ARG(w->multiply, 3, n);
    for (int step = 0; step < w->steps; step++) {
        SET_ARG(w->multiply, 0, current);
        current = powers[step % 2];
        SET_ARG(w->multiply, 2, current);
        launch(w->s.queue, w->multiply, CELLS);
    }
    download(w->s.queue, current, matrix, bytes);
    w->sum = checksum(0, matrix, bytes);

    CHECK(clReleaseMemObject(chain));
    for (int i = 0; i < 2; i++) CHECK(clReleaseMemObject(powers[i]));
    free(matrix);
    return NULL;
}

int main(int argc, char **argv) {
    Run run = begin_run(argc, argv); /* both modes do the same */
    Session s = open_session(choose_device());
    cl_program program = build_program(s, SOURCE);
    Worker workers[WORKERS];
    pthread_t threads[WORKERS];
    for (int i = 0; i < WORKERS; i++) {
        workers[i] = (Worker){s, make_kernel(program, "multiply"), i, scaled(run, 20), 0};
        if (i > 0) workers[i].s.queue = make_queue(s);
        if (pthread_create(&threads[i], NULL, work, &workers[i])) {
            fprintf(stderr, "cannot start a thread\n");
            return 1;
        }
    }

    uint64_t sum = 0;
    for (int i = 0; i < WORKERS; i++) pthread_join(threads[i], NULL);
    for (int i = 0; i < WORKERS; i++) {
        sum = checksum(sum, &workers[i].sum, sizeof workers[i].sum);
        CHECK(clReleaseKernel(workers[i].multiply));
        if (i > 0) CHECK(clReleaseCommandQueue(workers[i].s.queue));
    }
    CHECK(clReleaseProgram(program));
    close_session(s);
    return end_run(run, sum);
}
