/* 50,000 launches of two kernels whose arguments never change. The device walks through a
   schedule in a buffer, and a few of its entries are heavy. Only those launches are timed. */
#include "timed.h"

enum { TICKS = 25000, TICKS_PER_WAIT = 1000 };
static const int heavy_ticks[] = {1733, 6180, 6911, 13457, 19002, 23719};
static const double heavy_steps_over_all_streams = 3.2e8;

/* schedule[0] is the current tick, and schedule[tick] its number of steps. */
static const char* run_tick_source = ADVANCE_SOURCE
    "kernel void run_tick(global uint *streams, global const uint *schedule) {\n"
    "  uint steps = schedule[schedule[0]];\n"
    "  if (steps == 0) return;\n"
    "  size_t i = get_global_id(0);\n"
    "  streams[i] = advance(streams[i], steps);\n"
    "}\n";
static const char* next_tick_source =
    "kernel void next_tick(global uint *schedule, uint last_tick) {\n"
    "  if (get_global_id(0) == 0 && schedule[0] < last_tick) schedule[0]++;\n"
    "}\n";

int main(int argc, char** argv) {
  begin(argc, argv);
  Device device = open_device(0);
  cl_uint compute_units, last_tick = TICKS;
  CHECK(clGetDeviceInfo(device.id, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof compute_units,
                        &compute_units, NULL));
  size_t count = (size_t)compute_units * GROUP_SIZE, bytes = count * sizeof(cl_uint);
  cl_uint* streams = make_seeds(count);

  static cl_uint schedule[TICKS + 1];
  uint64_t total_steps = 0;
  for (size_t i = 0; i < sizeof heavy_ticks / sizeof *heavy_ticks; i++) {
    schedule[heavy_ticks[i]] = scaled(heavy_steps_over_all_streams / count);
    total_steps += schedule[heavy_ticks[i]];
  }

  cl_mem stream_buffer = make_buffer(device, bytes);
  cl_mem schedule_buffer = make_buffer(device, sizeof schedule);
  upload(device.queue, stream_buffer, streams, bytes);
  upload(device.queue, schedule_buffer, schedule, sizeof schedule);
  cl_kernel run_tick = build_kernel(device, run_tick_source, "", "run_tick");
  cl_kernel next_tick = build_kernel(device, next_tick_source, "", "next_tick");
  SET_ARG(run_tick, 0, stream_buffer);
  SET_ARG(run_tick, 1, schedule_buffer);
  SET_ARG(next_tick, 0, schedule_buffer);
  SET_ARG(next_tick, 1, last_tick);

  /* Tick 0 has no work and is the first launch of both kernels. */
  enter(BUILDING);
  launch(device.queue, run_tick, count, NULL);
  launch(device.queue, next_tick, GROUP_SIZE, NULL);
  CHECK(clFinish(device.queue));
  enter(UNCOUNTED);

  for (int tick = 1; tick <= TICKS; tick++) {
    if (schedule[tick]) {
      CHECK(clFinish(device.queue));
      enter(KERNELS);
      launch(device.queue, run_tick, count, NULL);
      CHECK(clFinish(device.queue));
      enter(UNCOUNTED);
    } else {
      launch(device.queue, run_tick, count, NULL);
    }
    launch(device.queue, next_tick, GROUP_SIZE, NULL);
    if (tick % TICKS_PER_WAIT == 0 || tick == TICKS) CHECK(clFinish(device.queue));
  }

  download(device.queue, stream_buffer, streams, bytes);
  check_streams(streams, 0, count, total_steps);
  release_kernel_and_buffer(run_tick, stream_buffer);
  release_kernel_and_buffer(next_tick, schedule_buffer);
  close_device(device);
  free(streams);
  print_rows_up_to(OWN_CODE);
}
