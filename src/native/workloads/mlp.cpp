#include <array>
#include <memory>

#include "clcompare/native/workload.hpp"
#include "native/by_precision.hpp"
#include "native/element_check.hpp"
#include "native/parallel.hpp"
#include "native/simd_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "native/workloads/mlp.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace clcompare::native::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::ptrdiff_t inputs = 4;
constexpr std::ptrdiff_t width = 64;

// As in cl/mlp/tiles.cl. A tile of sums takes 24 of AVX-512's 32 registers, or 12 of the
// others' 16.
constexpr int tile_samples = 6;
constexpr int tile_vectors = HWY_TARGET == HWY_AVX3 ? 4 : 2;

template <typename Real>
struct Network {
  const Real *w1, *b1, *w2, *b2, *w3, *b3;
};

/// One dense layer with ReLU, from `depth` values a sample to `width`. Hands each vector of results
/// to take(sample, column, vector).
template <int samples, std::ptrdiff_t depth, typename Real, typename Take>
HWY_INLINE void layer(const Real* in, const Real* weights, const Real* biases, const Take& take) {
  const hn::ScalableTag<Real> tag;
  const std::ptrdiff_t lanes = hn::Lanes(tag);
  for (std::ptrdiff_t column = 0; column < width; column += tile_vectors * lanes) {
    hn::Vec<decltype(tag)> sums[samples][tile_vectors];
    HWY_UNROLL(tile_samples)
    for (int s = 0; s < samples; ++s) {
      HWY_UNROLL(tile_vectors)
      for (int v = 0; v < tile_vectors; ++v)
        sums[s][v] = hn::Load(tag, biases + column + v * lanes);
    }
    for (std::ptrdiff_t k = 0; k < depth; ++k) {
      const Real* row = weights + k * width + column;
      HWY_UNROLL(tile_samples)
      for (int s = 0; s < samples; ++s) {
        const auto value = hn::Set(tag, in[s * depth + k]);
        HWY_UNROLL(tile_vectors)
        for (int v = 0; v < tile_vectors; ++v) {
          sums[s][v] = hn::MulAdd(value, hn::Load(tag, row + v * lanes), sums[s][v]);
        }
      }
    }
    HWY_UNROLL(tile_samples)
    for (int s = 0; s < samples; ++s) {
      HWY_UNROLL(tile_vectors)
      for (int v = 0; v < tile_vectors; ++v) {
        take(s, column + v * lanes, hn::Max(sums[s][v], hn::Zero(tag)));
      }
    }
  }
}

template <int samples, typename Real>
void infer_tile(const Network<Real>& network, const Real* x, Real* y) {
  const hn::ScalableTag<Real> tag;
  HWY_ALIGN Real hidden[samples * width];
  layer<samples, inputs>(x, network.w1, network.b1,
                         [&](int s, std::ptrdiff_t column, auto neurons)
                             HWY_ATTR { hn::Store(neurons, tag, hidden + s * width + column); });
  hn::Vec<decltype(tag)> out[samples];
  HWY_UNROLL(tile_samples)
  for (auto& sum : out) sum = hn::Zero(tag);
  layer<samples, width>(hidden, network.w2, network.b2,
                        [&](int s, std::ptrdiff_t column, auto neurons) HWY_ATTR {
                          out[s] = hn::MulAdd(neurons, hn::Load(tag, network.w3 + column), out[s]);
                        });
  HWY_UNROLL(tile_samples)
  for (int s = 0; s < samples; ++s) {
    y[s] = std::max<Real>(hn::GetLane(hn::SumOfLanes(tag, out[s])) + *network.b3, 0);
  }
}

template <typename Real>
Run bind_as(const Instance& instance, const Arrays& arrays) {
  const auto data = [&](std::string_view name) { return arrays.get<Real>(name).data(); };
  const Network<Real> network{data("w1"), data("b1"), data("w2"),
                              data("b2"), data("w3"), data("b3")};
  return [network, x = data("x"), y = data("y"), n = instance.n](int threads) {
    // Many pieces, so that a core that is slow or shared holds up no other.
    const int pieces = std::max<std::int64_t>(threads, n / 512);
    parallel_each(threads, pieces, [&](int piece) {
      const Range range = part_of(n, tile_samples, piece, pieces);
      std::int64_t i = range.begin;
      for (; i + tile_samples <= range.end; i += tile_samples) {
        infer_tile<tile_samples>(network, x + i * inputs, y + i);
      }
      for (; i < range.end; ++i) infer_tile<1>(network, x + i * inputs, y + i);
    });
  };
}

Run bind_simd(const Instance& instance, const Arrays& arrays) {
  return by_precision<bind_as<float>, bind_as<double>>(instance, arrays);
}

}  // namespace
}  // namespace clcompare::native::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace clcompare::native {
namespace {

HWY_EXPORT(bind_simd);

Run bind(const Instance& instance, const Arrays& arrays) {
  return HWY_DYNAMIC_DISPATCH(bind_simd)(instance, arrays);
}

struct Layer {
  std::vector<double> weights;
  std::vector<double> biases;
};
using Layers = std::array<Layer, 3>;

template <std::size_t outputs, std::size_t inputs>
std::array<double, outputs> dense(const Layer& layer, const std::array<double, inputs>& in) {
  std::array<double, outputs> out{};
  for (std::size_t k = 0; k < inputs; ++k) {
    if (in[k] == 0) continue;
#pragma omp simd
    for (std::size_t j = 0; j < outputs; ++j) out[j] += in[k] * layer.weights[k * outputs + j];
  }
  for (std::size_t j = 0; j < outputs; ++j) out[j] = std::max(out[j] + layer.biases[j], 0.0);
  return out;
}

double infer(const Layers& layers, const std::array<double, 4>& x) {
  return dense<1>(layers[2], dense<64>(layers[1], dense<64>(layers[0], x)))[0];
}

/// What the network would give if no term cancelled another, for inputs within ±1.
double size_of_terms(Layers layers) {
  for (Layer& layer : layers) {
    for (double& weight : layer.weights) weight = std::abs(weight);
    for (double& bias : layer.biases) bias = std::abs(bias);
  }
  return infer(layers, {1, 1, 1, 1});
}

template <typename Real>
Reference reference(const Instance& instance, const Arrays& inputs) {
  const auto widened = [&](std::string_view name) {
    const std::span<const Real> values = inputs.get<Real>(name);
    return std::vector<double>(values.begin(), values.end());
  };
  const Layers layers{Layer{widened("w1"), widened("b1")}, Layer{widened("w2"), widened("b2")},
                      Layer{widened("w3"), widened("b3")}};
  const std::span<const Real> x = inputs.get<Real>("x");
  const auto right = std::make_shared<std::vector<double>>(instance.n);
#pragma omp parallel for if (instance.n > 256)
  for (std::int64_t i = 0; i < instance.n; ++i) {
    (*right)[i] = infer(layers, {x[4 * i], x[4 * i + 1], x[4 * i + 2], x[4 * i + 3]});
  }

  const double bound = std::sqrt(4 + 64 + 64) * unit_roundoff<Real> * size_of_terms(layers);
  const auto expected = [=](std::int64_t i) { return Expected{(*right)[i], bound}; };
  return {
      .judge = [=](const Arrays& outputs) { return check_elements<Real>(outputs, "y", expected); },
      .tolerance = fmt::format("{:.2g}: the 132 roundings on a path through the network, added in "
                               "quadrature, on terms that do not cancel",
                               bound)};
}

}  // namespace

Workload mlp_workload() {
  return {.name = "mlp",
          .baselines = {{"tuned", bind}},
          .reference = by_precision<reference<float>, reference<double>>};
}

}  // namespace clcompare::native
#endif
