/* Each launch is enqueued by the completion callback of the one before. The main thread cannot
   tell whether a gap between two launches is the driver's or its own, so own_code_s is left out. */
#include <errno.h>
#include <semaphore.h>

#include "timed.h"

enum { LINKS = 120, STEPS = 260 };

typedef struct {
  cl_command_queue queue;
  cl_kernel kernel;
  Command links[LINKS];
  int enqueued;
  sem_t finished;
} Chain;

static void enqueue_link(Chain* chain);

static void CL_CALLBACK continue_chain(cl_event event, cl_int status, void* argument) {
  Chain* chain = argument;
  (void)event;
  CHECK(status);
  if (chain->enqueued < LINKS) {
    enqueue_link(chain);
  } else {
    sem_post(&chain->finished);
  }
}

static void enqueue_link(Chain* chain) {
  Command* link = &chain->links[chain->enqueued++];
  link->before_enqueue = now();
  launch_advance(chain->queue, chain->kernel, 0, scaled(STEPS), &link->event);
  CHECK(clFlush(chain->queue));
  CHECK(clSetEventCallback(link->event, CL_COMPLETE, continue_chain, chain));
}

int main(int argc, char** argv) {
  begin(argc, argv);
  cl_uint* streams = make_seeds(STREAMS);
  Device device = open_device(CL_QUEUE_PROFILING_ENABLE);
  cl_mem buffer = make_buffer(device, STREAM_BYTES);
  upload(device.queue, buffer, streams, STREAM_BYTES);
  static Chain chain;
  chain.queue = device.queue;
  chain.kernel = prepare_advance(device, buffer);
  require(sem_init(&chain.finished, 0, 0) == 0, "cannot make a semaphore");

  enter(UNCOUNTED);
  enqueue_link(&chain);
  while (sem_wait(&chain.finished) != 0) require(errno == EINTR, "cannot wait on the semaphore");
  for (int i = 0; i < LINKS; i++) log_command(KERNELS, chain.links[i]);

  download(device.queue, buffer, streams, STREAM_BYTES);
  check_streams(streams, 0, STREAMS, (uint64_t)LINKS * scaled(STEPS));
  release_kernel_and_buffer(chain.kernel, buffer);
  close_device(device);
  free(streams);
  print_rows_up_to(STARTING);
}
