/* Waits for each kernel on a semaphore that an event callback posts, then works on its result. */
#include <errno.h>
#include <semaphore.h>

#include "timed.h"

enum { JOBS = 7, STEPS = 3000, HOST_DRAWS = 500 };

static sem_t job_done;

static void CL_CALLBACK post_job_done(cl_event event, cl_int status, void* unused) {
  (void)event;
  (void)unused;
  CHECK(status);
  sem_post(&job_done);
}

int main(int argc, char** argv) {
  begin(argc, argv);
  require(sem_init(&job_done, 0, 0) == 0, "cannot make a semaphore");
  cl_uint* streams = make_seeds(STREAMS);
  Device device = open_device(0);
  cl_mem buffer = make_buffer(device, STREAM_BYTES);
  upload(device.queue, buffer, streams, STREAM_BYTES);
  cl_kernel kernel = prepare_advance(device, buffer);

  double pi = 0;
  for (int job = 0; job < JOBS; job++) {
    cl_event event;
    enter(KERNELS);
    launch_advance(device.queue, kernel, 0, scaled(STEPS), &event);
    CHECK(clSetEventCallback(event, CL_COMPLETE, post_job_done, NULL));
    CHECK(clFlush(device.queue));
    while (sem_wait(&job_done) != 0) require(errno == EINTR, "cannot wait on the semaphore");
    enter(UNCOUNTED);
    CHECK(clReleaseEvent(event));
    download(device.queue, buffer, streams, STREAM_BYTES);
    pi += estimate_pi(streams, HOST_DRAWS) / JOBS;
  }

  check_streams(streams, 0, STREAMS, (uint64_t)JOBS * scaled(STEPS));
  printf("pi is about %.5f\n", pi);
  release_kernel_and_buffer(kernel, buffer);
  close_device(device);
  free(streams);
  print_rows_up_to(OWN_CODE);
}
