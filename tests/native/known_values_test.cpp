#include <array>
#include <cmath>
#include <utility>

#include <doctest/doctest.h>

#include "native/native_run.hpp"

namespace clcompare::native {
namespace {

using Pixel = std::array<std::uint8_t, 4>;
constexpr Pixel inside{255, 0, 0, 255};
constexpr Pixel outside{0, 0, 0, 255};

/// The Julia set in plain floats, one pixel at a time. Gives the steps that it took.
std::int64_t draw_julia(int n, std::span<Pixel> image) {
  std::int64_t steps = 0;
  const float half = n / 2.0F;
  for (int i = 0; i < n * n; ++i) {
    const int row = i / n;
    float re = 1.3F * (half - i % n) / half;
    float im = 1.3F * (half - row) / half;
    image[i] = inside;
    for (int step = 0; step < 200 && image[i][0] != 0; ++step, ++steps) {
      const float next_re = re * re - im * im - 0.8F;
      im = 2 * re * im + 0.156F;
      re = next_re;
      if (re * re + im * im > 1000) image[i] = outside;
    }
  }
  return steps;
}

void flip(Pixel& pixel) { pixel = pixel == inside ? outside : inside; }

TEST_CASE("julia at 1000 has 60,832 inside pixels, and its flops are those of its steps") {
  NativeRun run(load_job("julia"), 1000, Precision::f32);
  const std::span<Pixel> image = run.outputs.get<Pixel>("image");
  const std::int64_t steps = draw_julia(1000, image);
  CHECK(std::ranges::count(image, inside) == 60'832);
  CHECK(run.complaint() == "");
  CHECK(run.reference.flops == 7.0 * steps);

  run.run();
  CHECK(std::abs(std::ranges::count(image, inside) - 60'832) < 200);
  CHECK(run.complaint() == "");
}

TEST_CASE("julia catches one flipped pixel anywhere in f64, and off the boundary in f32") {
  for (const Precision precision : {Precision::f32, Precision::f64}) {
    NativeRun run(load_job("julia"), 61, precision);
    run.run();
    const std::span<Pixel> image = run.outputs.get<Pixel>("image");
    std::int64_t missed = 0;
    std::int64_t missed_inside = 0;
    for (Pixel& pixel : image) {
      flip(pixel);
      const bool passed = run.complaint().empty();
      flip(pixel);
      missed += passed;
      missed_inside += passed && pixel == inside;
    }
    CHECK(missed <= (precision == Precision::f32 ? std::ssize(image) / 12 : 0));
    CHECK(missed_inside <= std::ranges::count(image, inside) / 2);
  }
}

TEST_CASE("julia does not excuse every boundary pixel at once") {
  NativeRun run(load_job("julia"), 127, Precision::f32);
  run.run();
  const std::span<Pixel> image = run.outputs.get<Pixel>("image");
  std::string complaint;
  for (Pixel& pixel : image) {
    if (pixel != inside) continue;
    flip(pixel);
    complaint = run.complaint();
    if (complaint.starts_with("image differs")) break;
    if (!complaint.empty()) flip(pixel);
  }
  CHECK(complaint.ends_with("rounding explains only 96"));
}

TEST_CASE("mlp shows one lost weight, and ReLU hides no output") {
  NativeRun run(load_job("mlp"), 257, Precision::f32);
  run.run();
  CHECK(std::ranges::min(run.outputs.get<float>("y")) > 0);
  for (const char* name : {"w1", "b1", "w2", "b2", "w3", "b3"}) {
    INFO(std::string(name));
    float& largest = *std::ranges::max_element(run.outputs.get<float>(name));
    const float kept = std::exchange(largest, 0);
    run.baselines.at(0).bind(run.instance, run.outputs)(1);
    CHECK(run.complaint().starts_with("y["));
    largest = kept;
  }
}

TEST_CASE("serial-loop in order at 1e7 gives 10000.000001578517, and nothing else passes") {
  const Job job = load_job("serial-loop");
  NativeRun naive(job, 10'000'000, Precision::f64, "naive");
  naive.run();
  double& sum = naive.outputs.get<double>("sum")[0];
  CHECK(sum == 10000.000001578517);
  CHECK(naive.complaint() == "");
  CHECK_FALSE(naive.baselines.at(0).threaded);

  sum = std::nextafter(sum, 0);
  CHECK_FALSE(naive.complaint().empty());

  NativeRun reordered(job, 10'000'000, Precision::f64);
  reordered.run();
  CHECK(naive.reference.judge(reordered.outputs).has_value());
}

TEST_CASE("serial-loop's reference equals the chain at every length") {
  const Job job = load_job("serial-loop");
  double chain = 0;
  std::int64_t length = 0;
  for (std::int64_t n = 1; n < 100'000'000; n += 1 + n / 16) {
    for (; length < n; ++length) chain += 0.001;
    NativeRun run(job, n, Precision::f64, "naive");
    run.outputs.get<double>("sum")[0] = chain;
    REQUIRE_MESSAGE(run.complaint() == "", "at ", n);
  }
}

TEST_CASE("serial-loop tuned shows one lost addition in a billion") {
  NativeRun run(load_job("serial-loop"), 1'000'000'007, Precision::f64);
  run.run();
  CHECK(run.complaint() == "");
  run.outputs.get<double>("sum")[0] -= 0.001;
  CHECK_FALSE(run.complaint().empty());
}

/// The answer of each xor-lookup baseline for these keys, all with the same coefficient.
std::vector<double> xor_answers(const std::vector<std::int32_t>& keys) {
  NativeRun run(load_job("xor-lookup"), std::ssize(keys), Precision::f64);
  std::ranges::copy(keys, run.inputs.get<std::int32_t>("w").begin());
  std::ranges::fill(run.inputs.get<double>("c"), 1 / std::sqrt(keys.size()));
  std::vector<double> answers;
  for (const Baseline& baseline : run.baselines) {
    run.run(baseline, 1);
    answers.push_back(run.outputs.get<double>("answer")[0]);
  }
  return answers;
}

TEST_CASE("xor-lookup gives 0 for keys that are closed under the XOR of three") {
  // All n^4 ordered terms are then n^-4. Every look-up hits, so the lists of hits are full.
  std::vector<std::int32_t> keys;
  for (std::int32_t key = 64; key < 128; ++key) keys.push_back(key);
  for (const double answer : xor_answers(keys)) CHECK(std::abs(answer) < 1e-12);
}

TEST_CASE("xor-lookup counts only repeated indices where no three keys give a fourth") {
  // n terms have one index, and 14 for each pair have two. The largest key fills the table's top.
  for (const double answer : xor_answers({1, 2, 4, 8, 4096})) {
    CHECK(answer == doctest::Approx(-std::log2((5 + 14 * 10) / 625.0)).epsilon(1e-13));
  }
}

TEST_CASE("xor-lookup's tolerance is far below one typical term") {
  for (const std::int64_t n : {1, 10, 400}) {
    NativeRun run(load_job("xor-lookup"), n, Precision::f64);
    run.run();
    CHECK(run.complaint() == "");
    double& answer = run.outputs.get<double>("answer")[0];
    answer = -std::log2(std::exp2(-answer) - std::pow(n, -4.0) / 1000);
    CHECK_FALSE(run.complaint().empty());
  }
}

}  // namespace
}  // namespace clcompare::native
