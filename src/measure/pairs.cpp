#include "clcompare/measure/pairs.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <utility>

#include "clcompare/core/stopwatch.hpp"
#include "clcompare/result/launch_wait.hpp"

namespace clcompare {
namespace {

bool is_choice_plain(const PairRule& rule, const PairedTimes& times, double elapsed_s) {
  constexpr double large_gain = 1.5;
  const auto pairs = std::ssize(times.a_s);
  if (rule.wanted_gain == 0 || pairs < 2 || elapsed_s < rule.least_s) return false;
  const auto speedup = speedup_of(times);
  if (speedup.high < rule.wanted_gain) return true;
  return pairs > 2 && elapsed_s >= rule.budget_s &&
         (speedup.median < 1 || speedup.low > large_gain);
}

bool is_done(const PairRule& rule, const PairedTimes& times, double elapsed_s) {
  constexpr int pairs_to_converge = 12;  // fewer could look tight by chance
  const auto pairs = std::ssize(times.a_s);
  if (elapsed_s >= (pairs >= samples_for_95_percent ? rule.budget_s : rule.ceiling_s)) return true;
  if (is_choice_plain(rule, times, elapsed_s)) return true;
  if (pairs < pairs_to_converge || elapsed_s < rule.least_s) return false;
  // Nobody needs a tenfold gain to three digits.
  const auto speedup = speedup_of(times);
  const double wanted =
      std::max(rule.tightness, std::min(0.03, std::abs(std::log(speedup.median)) / 20));
  return std::log(speedup.high / speedup.low) / 2 <= wanted;
}

/// One subject's turn: as many runs as fill a millisecond or so, of which the median counts.
double take_turn(const Subject& subject, double& last_s) {
  constexpr double turn_s = 1e-3;
  constexpr double feels_caches_s = 20e-3;
  // The first run of a short kernel finds the other's code and data in the caches.
  if (last_s < feels_caches_s) {
    const bool is_first_turn = last_s == 0;
    last_s = time_one_run(subject, last_s);
    if (is_first_turn && last_s >= 2 * feels_caches_s) return last_s;
  }
  const Stopwatch watch;
  std::vector<double> times_s;
  do times_s.push_back(time_one_run(subject, last_s));
  while (watch.elapsed_s() < turn_s);
  return last_s = median(times_s);
}

/// The host's time for one run, less its kernels' own. 0 if the device does not tell.
double wait_in_one_run_s(const Subject& subject) {
  subject.heartbeat(Step::running);
  subject.execution.restore();
  const Stopwatch watch;
  const auto launches_s = subject.execution.profiled_kernel();
  const double host_s = watch.elapsed_s();
  return launches_s.empty() ? 0 : host_s - std::reduce(launches_s.begin(), launches_s.end());
}

}  // namespace

MedianInterval speedup_of(const PairedTimes& times) {
  std::vector<double> ratios(times.a_s.size());
  std::ranges::transform(times.a_s, times.b_s, ratios.begin(), std::divides<>());
  return median_interval(ratios);
}

PairedTimes sample_pairs(const PairRule& rule, const std::function<double()>& turn_of_a,
                         const std::function<double()>& turn_of_b, const WaitProbe& probe) {
  std::mt19937 coin;
  PairedTimes all;
  PairedTimes undisturbed;
  std::vector<double> long_waits_s;
  const auto has_to_wait = [&] {
    const double wait_s = probe.wait_s ? probe.wait_s() : 0;
    if (wait_s > probe.usual_s) long_waits_s.push_back(wait_s);
    return wait_s > probe.usual_s;
  };
  const Stopwatch watch;
  bool is_a_first = false;
  bool was_busy = false;
  while (true) {
    // Each side goes first once in every two pairs, so that a steady drift favours neither.
    is_a_first = all.a_s.size() % 2 == 0 ? coin() % 2 == 0 : !is_a_first;
    if (is_a_first) all.a_s.push_back(turn_of_a());
    all.b_s.push_back(turn_of_b());
    if (!is_a_first) all.a_s.push_back(turn_of_a());
    const bool is_busy = has_to_wait();
    if (!std::exchange(was_busy, is_busy) && !is_busy) {
      undisturbed.a_s.push_back(all.a_s.back());
      undisturbed.b_s.push_back(all.b_s.back());
    }
    const double elapsed_s = watch.elapsed_s();
    if (long_waits_s.empty() || std::ssize(undisturbed.a_s) >= samples_for_95_percent) {
      if (is_done(rule, undisturbed, elapsed_s)) return undisturbed;
    } else if (elapsed_s >= rule.budget_s && is_done(rule, all, elapsed_s)) {
      all.wait_s = median(long_waits_s);
      return all;
    }
  }
}

PairedTimes time_in_pairs(const Subject& a, const Subject& b, const PairRule& rule) {
  // A run this long spans many of a GPU's turns, and loses the same share on both sides.
  constexpr double longest_probed_s = 20e-3;
  double last_a_s = 0;
  double last_b_s = 0;
  WaitProbe probe{.usual_s = usual_wait_s(std::max(std::ssize(a.instance.dispatches),
                                                   std::ssize(b.instance.dispatches)))};
  if (!a.runs_on_host && !ends_on_data(a.instance) && !ends_on_data(b.instance)) {
    probe.wait_s = [&] {
      const double least_s = std::min(last_a_s, last_b_s);
      if (least_s == 0 || least_s > longest_probed_s) return 0.0;
      return wait_in_one_run_s(last_a_s < last_b_s ? a : b);
    };
  }
  return sample_pairs(
      rule, [&] { return take_turn(a, last_a_s); }, [&] { return take_turn(b, last_b_s); }, probe);
}

BufferDifference output_difference(const Subject& a, const Subject& b) {
  BufferDifference whole;
  for (const Buffer& buffer : a.instance.buffers) {
    if (!is_read_back(buffer)) continue;
    const auto part = output_difference(a.instance, buffer, a.data.inputs,
                                        b.data.outputs.get<const std::byte>(buffer.name),
                                        a.data.outputs.get<const std::byte>(buffer.name));
    whole.largest = std::max(whole.largest, part.largest);
    if (!whole.mismatch) whole.mismatch = part.mismatch;
  }
  return whole;
}

Mismatch variation_between_runs(const Subject& subject) {
  constexpr int fewest_runs = 2;
  constexpr int most_runs = 200;
  constexpr double budget_s = 1;
  const auto& buffers = subject.instance.buffers;
  const Arrays& outputs = subject.data.outputs;
  std::vector<std::vector<std::byte>> first;
  for (const auto memory : outputs.memory) first.emplace_back(memory.begin(), memory.end());
  const Stopwatch watch;
  for (int run = 0; run < fewest_runs || (run < most_runs && watch.elapsed_s() < budget_s); ++run) {
    validate(subject);
    for (std::size_t i = 0; i < buffers.size(); ++i) {
      const auto difference = output_difference(subject.instance, buffers[i], subject.data.inputs,
                                                outputs.at(i), first[i]);
      if (difference.mismatch) return difference.mismatch;
    }
  }
  return std::nullopt;
}

}  // namespace clcompare
