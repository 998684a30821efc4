#include <array>
#include <complex>
#include <memory>

#include "clcompare/native/workload.hpp"
#include "native/by_precision.hpp"
#include "native/element_check.hpp"
#include "native/parallel.hpp"
#include "native/simd_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "native/workloads/julia.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace clcompare::native::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// As in cl/julia/tiles.cl: the rows of a tile are independent chains, and escape is tested once a
// burst of steps.
constexpr int tile_rows = 4;
constexpr int burst = 10;

template <typename Tag>
HWY_INLINE auto norm(hn::Vec<Tag> re, hn::Vec<Tag> im) {
  return hn::MulAdd(re, re, hn::Mul(im, im));
}

/// Writes the first `count` pixels, or as many as there are lanes.
template <typename Tag>
HWY_INLINE void store_pixels(Tag tag, hn::Mask<Tag> inside, std::int32_t* pixels, int count) {
  constexpr std::int32_t alpha = -0x1000000;  // the last of four little-endian bytes
  const hn::Rebind<std::int32_t, Tag> pixel_tag;
  const auto red = hn::IfThenElseZero(inside, hn::Set(tag, 255));
  auto colours = hn::Set(pixel_tag, alpha);
  if constexpr (sizeof(hn::TFromD<Tag>) == sizeof(float)) {
    colours = hn::Or(colours, hn::ConvertTo(pixel_tag, red));
  } else {
    colours = hn::Or(colours, hn::DemoteTo(pixel_tag, red));
  }
  if (count >= static_cast<int>(hn::Lanes(tag))) return hn::StoreU(colours, pixel_tag, pixels);
  std::int32_t lanes[hn::MaxLanes(tag)];
  hn::StoreU(colours, pixel_tag, lanes);
  std::copy_n(lanes, count, pixels);
}

template <typename Real>
void draw_band(std::int32_t* image, int n, int top) {
  using Tag = hn::ScalableTag<Real>;
  const Tag tag;
  const Real centre = static_cast<Real>(n) / 2;
  const Real scale = static_cast<Real>(1.3) / centre;
  const auto c_re = hn::Set(tag, static_cast<Real>(-0.8));
  const auto c_im = hn::Set(tag, static_cast<Real>(0.156));
  const auto escape = hn::Set(tag, 1000);
  for (int left = 0; left < n; left += hn::Lanes(tag)) {
    hn::Vec<Tag> re[tile_rows];
    hn::Vec<Tag> im[tile_rows];
    hn::Mask<Tag> inside[tile_rows];
    HWY_UNROLL(tile_rows)
    for (int row = 0; row < tile_rows; ++row) {
      re[row] = hn::Mul(hn::Set(tag, -scale), hn::Iota(tag, left - centre));
      im[row] = hn::Set(tag, scale * (centre - (top + row)));
    }
    for (int done = 0; done < 200; done += burst) {
      for (int step = 0; step < burst; ++step) {
        HWY_UNROLL(tile_rows)
        for (int row = 0; row < tile_rows; ++row) {
          const auto next_re = hn::MulAdd(re[row], re[row], hn::NegMulAdd(im[row], im[row], c_re));
          im[row] = hn::MulAdd(hn::Add(re[row], re[row]), im[row], c_im);
          re[row] = next_re;
        }
      }
      auto any_inside = hn::FirstN(tag, 0);
      HWY_UNROLL(tile_rows)
      for (int row = 0; row < tile_rows; ++row) {
        inside[row] = hn::Le(norm<Tag>(re[row], im[row]), escape);
        any_inside = hn::Or(any_inside, inside[row]);
      }
      if (hn::AllFalse(tag, any_inside)) break;
    }
    HWY_UNROLL(tile_rows)
    for (int row = 0; row < tile_rows; ++row) {
      if (top + row >= n) break;
      store_pixels(tag, inside[row], image + std::int64_t{top + row} * n + left, n - left);
    }
  }
}

Run bind_simd(const Instance& instance, const Arrays& arrays) {
  const auto draw = instance.precision == Precision::f64 ? draw_band<double> : draw_band<float>;
  std::int32_t* image = arrays.get<std::int32_t>("image").data();
  const int n = instance.n;
  return [=](int threads) {
    parallel_each(threads, (n + tile_rows - 1) / tile_rows,
                  [=](int band) { draw(image, n, band * tile_rows); });
  };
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

constexpr double zoom = 1.3;
constexpr std::complex<double> constant{-0.8, 0.156};
constexpr int max_steps = 200;
constexpr int escape_norm = 1000;

/// z² + c is three multiplications, a doubling and three additions. The test for escape is left
/// out, because good code seldom makes it.
constexpr int flops_per_step = 7;

using Pixel = std::array<std::uint8_t, 4>;
constexpr Pixel red{255, 0, 0, 255};
constexpr Pixel black{0, 0, 0, 255};

struct Image {
  int n = 0;
  std::vector<std::uint8_t> inside;
};

/// Draws row y by the definition, and gives the steps that it took. A few pixels go side by side,
/// since one alone would leave the processor waiting for each result.
template <typename Real>
std::int64_t draw_row(int n, int y, std::uint8_t* inside) {
  constexpr int width = 16;
  const Real centre = static_cast<Real>(n) / 2;
  const std::complex<Real> c(constant);
  std::int64_t steps = 0;
  for (int left = 0; left < n; left += width) {
    std::array<Real, width> re{};
    std::array<Real, width> im{};
    std::array<Real, width> survived{};  // steps after which the point had not escaped
    for (int i = 0; i < width; ++i) {
      re[i] = static_cast<Real>(zoom) * (centre - (left + i)) / centre;
      im[i] = static_cast<Real>(zoom) * (centre - y) / centre;
    }
    for (int step = 0; step < max_steps && std::ranges::count(survived, step) > 0; ++step) {
#pragma omp simd
      for (int i = 0; i < width; ++i) {
        const Real next_re = re[i] * re[i] - im[i] * im[i] + c.real();
        im[i] = 2 * re[i] * im[i] + c.imag();
        re[i] = next_re;
        survived[i] += re[i] * re[i] + im[i] * im[i] <= escape_norm ? 1 : 0;
      }
    }
    for (int i = 0; i < std::min(width, n - left); ++i) {
      inside[left + i] = survived[i] == max_steps;
      steps += std::min(static_cast<int>(survived[i]) + 1, max_steps);
    }
  }
  return steps;
}

/// Whether rounding can decide the pixel's fate. It follows a disc that holds the orbit of any
/// correct implementation, fused or not, until all of it has escaped or the steps run out.
bool hangs_on_rounding(int n, int x, int y, double roundoff) {
  const double centre = n / 2.0;
  const double escape_radius = std::sqrt(escape_norm);
  std::complex<double> z = zoom * std::complex<double>(centre - x, centre - y) / centre;
  double radius = 8 * roundoff * std::abs(z);  // OpenCL's division may be 2.5 ulp off
  for (int step = 0; step < max_steps; ++step) {
    const double size = std::sqrt(std::norm(z));
    if (size - radius > escape_radius) return false;
    if (radius > escape_radius) return true;
    radius += radius * (2 * size - 1 + radius) + 4 * roundoff * (size * size + 1);
    z = z * z + constant;
  }
  return std::abs(std::abs(z) - escape_radius) <= radius;
}

Mismatch compare(const Image& right, std::span<const Pixel> got, double roundoff) {
  const int n = right.n;
  const std::int64_t count = std::ssize(got);
  std::int64_t excused = 0;
  std::int64_t first_wrong = count;
#pragma omp parallel for reduction(+ : excused) reduction(min : first_wrong) if (n > 128)
  for (std::int64_t i = 0; i < count; ++i) {
    if (got[i] == (right.inside[i] ? red : black)) continue;
    if (got[i] == (right.inside[i] ? black : red) && hangs_on_rounding(n, i % n, i / n, roundoff)) {
      ++excused;
    } else {
      first_wrong = std::min(first_wrong, i);
    }
  }
  if (first_wrong < count) {
    const auto [r, g, b, a] = got[first_wrong];
    return fmt::format(
        "image[{}] (x = {}, y = {}) is ({}, {}, {}, {}), and should be ({}, 0, 0, 255)",
        first_wrong, first_wrong % n, first_wrong / n, r, g, b, a,
        right.inside[first_wrong] ? 255 : 0);
  }
  // Fusing changes 0.2% of the pixels in f32. A small image strays further from that by chance.
  const std::int64_t allowed = count / 200 + 16;
  if (excused <= allowed) return std::nullopt;
  return fmt::format("image differs in {} pixels on the boundary, and rounding explains only {}",
                     excused, allowed);
}

template <typename Real>
Reference reference(const Instance& instance, const Arrays& /*inputs*/) {
  const int n = instance.n;
  std::vector<std::uint8_t> inside(instance.n * n);
  std::int64_t steps = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : steps) if (n > 32)
  for (int y = 0; y < n; ++y) steps += draw_row<Real>(n, y, &inside[instance.n * y]);

  const auto right = std::make_shared<Image>(Image{.n = n, .inside = std::move(inside)});
  return {.judge =
              [right](const Arrays& outputs) {
                return compare(*right, outputs.get<const Pixel>("image"), unit_roundoff<Real>);
              },
          .tolerance =
              "exact, but for pixels whose fate hangs on rounding, since devices may fuse "
              "multiply and add; at most 0.5% of the image, plus 16",
          .flops = static_cast<double>(flops_per_step * steps)};
}

}  // namespace

Workload julia_workload() {
  return {.name = "julia",
          .baselines = {{"tuned", bind}},
          .reference = by_precision<reference<float>, reference<double>>};
}

}  // namespace clcompare::native
#endif
