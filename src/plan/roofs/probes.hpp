#pragma once

#include "plan/roofs/prober.hpp"

// Each measure_ function fills the roofs that the list in roofs.cpp gives it, or throws a
// ProbeFailure.

namespace clcompare {

// floating_point.cpp
void measure_f32(Prober& prober, Roofs& roofs);
void measure_f64(Prober& prober, Roofs& roofs);
void measure_f16(Prober& prober, Roofs& roofs);
void measure_matrix_f16(Prober& prober, Roofs& roofs);

/// A CPU is shared with other programs, and they may have slowed the first look at it for all of
/// its length. So this looks at f32 and f64 again, and keeps the higher rates.
void measure_peaks_again(Prober& prober, Roofs& roofs);

// integer.cpp
void measure_i32(Prober& prober, Roofs& roofs);
void measure_i8_dot(Prober& prober, Roofs& roofs);

// functions.cpp
void measure_divide(Prober& prober, Roofs& roofs);
void measure_sin(Prober& prober, Roofs& roofs);
void measure_exp(Prober& prober, Roofs& roofs);
void measure_pow(Prober& prober, Roofs& roofs);

/// Those of the functions that have a probe, and no rate yet.
std::vector<std::string> unmeasured_calls(const Roofs& roofs, std::vector<std::string> functions);
void measure_calls(Prober& prober, Roofs& roofs, const std::string& function);

// memory.cpp
void measure_memory(Prober& prober, Roofs& roofs);

/// Raises the curve of `measure_memory` at this size, if the probe is faster there now.
void measure_working_set_again(Prober& prober, Roofs& roofs, std::int64_t size_bytes);

/// A working set that is well beyond the device's caches.
std::int64_t uncached_bytes(const Prober& prober);

// intensity.cpp. It needs the memory and f32 roofs, and may raise them.
void measure_intensities(Prober& prober, Roofs& roofs);

// local_memory.cpp
void measure_local_memory(Prober& prober, Roofs& roofs);

// image.cpp
void measure_image(Prober& prober, Roofs& roofs);

// scattered.cpp
void measure_scattered_reads(Prober& prober, Roofs& roofs);
void measure_memory_latency(Prober& prober, Roofs& roofs);

// atomics.cpp
void measure_contended_atomics(Prober& prober, Roofs& roofs);
void measure_spread_atomics(Prober& prober, Roofs& roofs);

// link.cpp
void measure_link(Prober& prober, Roofs& roofs);
void measure_pageable(Prober& prober, Roofs& roofs);

}  // namespace clcompare
