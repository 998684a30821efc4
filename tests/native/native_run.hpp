#pragma once

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <string>
#include <vector>

#include "clcompare/job/data.hpp"
#include "clcompare/job/job.hpp"
#include "clcompare/native/workload.hpp"

namespace clcompare::native {

/// A built-in workload at one size, with its buffers, its baselines and its reference.
struct NativeRun {
  Instance instance;
  std::vector<std::shared_ptr<void>> storage;
  Arrays inputs;
  Arrays outputs;
  std::vector<Baseline> baselines;
  Reference reference;

  NativeRun(const Job& job, std::int64_t n, Precision precision,
            const std::string& variant = "tuned")
      : NativeRun(job, {.variant = variant, .n = n, .precision = precision}, variant) {}

  /// `variant` picks the baselines.
  NativeRun(const Job& job, const Choice& choice, const std::string& variant)
      : instance(instantiate(job, choice)), inputs(allocate()), outputs(allocate()) {
    for (const Workload& workload : all_workloads()) {
      if (workload.name != job.name) continue;
      for (const Baseline& baseline : workload.baselines) {
        if (baseline.variant == variant) baselines.push_back(baseline);
      }
      reference = workload.reference(instance, inputs);
    }
  }

  /// Leaves in `outputs` what the baseline makes of fresh inputs.
  void run(const Baseline& baseline, int threads) {
    for (std::size_t i = 0; i < inputs.memory.size(); ++i) {
      std::ranges::copy(inputs.memory[i], outputs.memory[i].begin());
    }
    baseline.bind(instance, outputs)(threads);
  }
  void run() { run(baselines.at(0), 1); }

  /// What the reference finds wrong with `outputs`, or "".
  std::string complaint() const { return reference.judge(outputs).value_or(""); }

 private:
  /// Buffers that have no fill get all bits set, which is NaN in both precisions.
  Arrays allocate() {
    constexpr std::size_t page = 4096;
    Arrays arrays;
    for (const Buffer& buffer : instance.buffers) {
      if (!buffer.shared) continue;
      const std::size_t bytes = size_bytes(buffer);
      void* start = nullptr;
      if (posix_memalign(&start, page, bytes) != 0) throw std::bad_alloc();
      storage.emplace_back(start, std::free);
      const std::span memory(static_cast<std::byte*>(start), bytes);
      std::ranges::fill(memory, std::byte{0xff});
      if (buffer.fill) fill_buffer(buffer, memory);
      arrays.names.push_back(buffer.name);
      arrays.memory.push_back(memory);
    }
    return arrays;
  }
};

}  // namespace clcompare::native
