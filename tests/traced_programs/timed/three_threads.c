/* Three threads with a queue each. While any of them waits for its kernel, some kernel runs. */
#include "timed.h"

enum { WORKERS = 3 };

typedef struct {
  int launches;
  cl_uint steps;
  cl_command_queue queue;
  cl_kernel kernel;
  cl_mem buffer;
  cl_uint* streams;
  pthread_t thread;
} Worker;

static void* run_worker(void* argument) {
  Worker* worker = argument;
  for (int i = 0; i < worker->launches; i++)
    advance_and_wait(worker->queue, worker->kernel, 0, worker->steps);
  enter(UNCOUNTED);
  return NULL;
}

int main(int argc, char** argv) {
  begin(argc, argv);
  Device device = open_device(0);
  Worker workers[WORKERS] = {{.launches = 8, .steps = scaled(1500)},
                             {.launches = 20, .steps = scaled(500)},
                             {.launches = 50, .steps = scaled(160)}};
  for (Worker* worker = workers; worker < workers + WORKERS; worker++) {
    worker->streams = make_seeds(STREAMS);
    worker->queue = make_queue(device, 0);
    worker->buffer = make_buffer(device, STREAM_BYTES);
    upload(worker->queue, worker->buffer, worker->streams, STREAM_BYTES);
    worker->kernel = prepare_advance(device, worker->buffer);
  }

  for (Worker* worker = workers; worker < workers + WORKERS; worker++)
    require(pthread_create(&worker->thread, NULL, run_worker, worker) == 0, "cannot make a thread");
  for (Worker* worker = workers; worker < workers + WORKERS; worker++)
    pthread_join(worker->thread, NULL);

  for (Worker* worker = workers; worker < workers + WORKERS; worker++) {
    download(worker->queue, worker->buffer, worker->streams, STREAM_BYTES);
    check_streams(worker->streams, 0, STREAMS, (uint64_t)worker->launches * worker->steps);
    printf("pi is about %.5f\n", estimate_pi(worker->streams, 400));
    release_kernel_and_buffer(worker->kernel, worker->buffer);
    release_queue(worker->queue);
    free(worker->streams);
  }
  close_device(device);
  print_rows_up_to(OWN_CODE);
}
