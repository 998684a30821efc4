#include <array>
#include <bit>
#include <memory>
#include <numbers>
#include <numeric>

#include "clcompare/native/workload.hpp"
#include "native/element_check.hpp"
#include "native/parallel.hpp"
#include "native/simd_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "native/workloads/xor_lookup.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// cl/xor-lookup/tuned.cl explains the method. It comes in two forms, because gathering is faster
// than plain loads on some processors and much slower on others.

HWY_BEFORE_NAMESPACE();
namespace clcompare::native::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr int table_size = 8192;
constexpr int room = 4096 + HWY_LANES(double);  // every key, and a vector's overhang

struct Lookup {
  int n = 0;
  std::array<std::int64_t, room> w{};  ///< as wide as a double, which a gather needs
  std::array<double, room> c{};        ///< 0 from n on
  std::array<double, table_size> table{};
};

/// The k > j whose factor c[k] L(i,j,k) is not 0.
struct Hits {
  std::array<std::int64_t, room> keys;
  std::array<double, room> factors;
};

struct Sums {
  double squares = 0;   ///< of each hit's factor
  double products = 0;  ///< over each pair of hits
};

double square(double x) { return x * x; }

Sums visit_with_loads(const Lookup& lookup, int i, int j, Hits& hits) {
  const auto& [n, w, c, table] = lookup;
  const std::int64_t key_i = w[i];
  const std::int64_t key_j = w[j];
  int count = 0;
  HWY_UNROLL(4)
  for (int k = j + 1, end = n; k < end; ++k) {
    hits.keys[count] = k;
    count += std::bit_cast<std::int64_t>(table[key_i ^ key_j ^ w[k]]) != 0;
  }
  Sums sums;
  for (int l = 0; l < count; ++l) {
    const std::int64_t key_l = w[hits.keys[l]];
    const double factor = c[hits.keys[l]] * table[key_i ^ key_j ^ key_l];
    double earlier = 0;
    for (int k = 0; k < l; ++k) {
      const std::int64_t keys = hits.keys[k] ^ key_l;
      earlier += hits.factors[k] * table[key_i ^ keys] * table[key_j ^ keys];
    }
    sums.products += factor * earlier;
    sums.squares += square(factor);
    hits.keys[l] = key_l;
    hits.factors[l] = factor;
  }
  return sums;
}

Sums visit_with_gathers(const Lookup& lookup, int i, int j, Hits& hits) {
  const hn::ScalableTag<double> tag;
  const hn::ScalableTag<std::int64_t> key_tag;
  const int lanes = hn::Lanes(tag);
  const auto key_i = hn::Set(key_tag, lookup.w[i]);
  const auto key_j = hn::Set(key_tag, lookup.w[j]);
  const auto look_up = [&](auto a, auto b) HWY_ATTR {
    return hn::GatherIndex(tag, lookup.table.data(), hn::Xor(a, b));
  };

  int count = 0;
  auto squares = hn::Zero(tag);
  for (int k = j + 1, end = lookup.n; k < end; k += lanes) {
    const auto keys = hn::LoadU(key_tag, &lookup.w[k]);
    const auto factors =
        hn::Mul(hn::LoadU(tag, &lookup.c[k]), look_up(hn::Xor(key_i, key_j), keys));
    const auto is_hit = hn::Ne(factors, hn::Zero(tag));
    hn::StoreU(hn::Compress(keys, hn::RebindMask(key_tag, is_hit)), key_tag, &hits.keys[count]);
    hn::StoreU(hn::Compress(factors, is_hit), tag, &hits.factors[count]);
    count += hn::CountTrue(tag, is_hit);
    squares = hn::MulAdd(factors, factors, squares);
  }
  hn::StoreU(hn::Zero(key_tag), key_tag, &hits.keys[count]);
  hn::StoreU(hn::Zero(tag), tag, &hits.factors[count]);

  auto products = hn::Zero(tag);
  for (int k = 0; k < count; k += lanes) {
    const auto keys_k = hn::LoadU(key_tag, &hits.keys[k]);
    auto later = hn::Zero(tag);
    for (int l = k + 1; l < count; ++l) {
      const auto keys = hn::Xor(keys_k, hn::Set(key_tag, hits.keys[l]));
      const auto factor = hn::IfThenElseZero(hn::FirstN(tag, std::min(l - k, lanes)),
                                             hn::Set(tag, hits.factors[l]));
      later = hn::MulAdd(factor, hn::Mul(look_up(key_i, keys), look_up(key_j, keys)), later);
    }
    products = hn::MulAdd(hn::LoadU(tag, &hits.factors[k]), later, products);
  }
  return {hn::GetLane(hn::SumOfLanes(tag, squares)), hn::GetLane(hn::SumOfLanes(tag, products))};
}

/// The terms whose second smallest distinct index is j, and c[j]^8.
template <auto visit>
double add_terms(const Lookup& lookup, int j) {
  Hits hits;
  double sum = square(square(square(lookup.c[j])));
  for (int i = 0; i < j; ++i) {
    const double both = lookup.c[i] * lookup.c[j];
    const Sums sums = visit(lookup, i, j, hits);
    sum += both * (24 * sums.products + 36 * both * sums.squares) + 14 * square(square(both));
  }
  return sum;
}

Run bind_simd(const Arrays& arrays, bool gathers) {
  const auto add = gathers ? add_terms<visit_with_gathers> : add_terms<visit_with_loads>;
  const std::span<const std::int32_t> w = arrays.get<std::int32_t>("w");
  const std::span<const double> c = arrays.get<double>("c");
  double* answer = arrays.get<double>("answer").data();
  const auto lookup = std::make_shared<Lookup>();
  return [=, partial = std::vector<double>(w.size())](int threads) mutable {
    lookup->n = w.size();
    lookup->table.fill(0);
    for (int k = 0; k < lookup->n; ++k) {
      lookup->w[k] = w[k];
      lookup->c[k] = lookup->table[w[k]] = c[k];
    }
    parallel_each(threads, lookup->n, [&](int j) { partial[j] = add(*lookup, j); });
    *answer = -std::log2(std::accumulate(partial.begin(), partial.end(), 0.0));
  };
}

}  // namespace
}  // namespace clcompare::native::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace clcompare::native {
namespace {

HWY_EXPORT(bind_simd);

template <bool gathers>
Run bind(const Instance& /*instance*/, const Arrays& arrays) {
  return HWY_DYNAMIC_DISPATCH(bind_simd)(arrays, gathers);
}

/// 4! over the factorial of each run of equal indices.
int orderings(const std::array<int, 4>& sorted) {
  int count = 24;
  for (int position = 1, run = 1; position < 4; ++position) {
    run = sorted[position] == sorted[position - 1] ? run + 1 : 1;
    count /= run;
  }
  return count;
}

/// Walks the four loops of the definition, and merges no terms.
Reference reference(const Instance& instance, const Arrays& inputs) {
  const int n = instance.n;
  const std::span<const std::int32_t> w = inputs.get<std::int32_t>("w");
  const std::span<const double> c = inputs.get<double>("c");
  std::vector<double> coefficient(8192);
  for (int i = 0; i < n; ++i) coefficient.at(w[i]) = c[i];

  long double sum = 0;
  double size = 0;
  std::int64_t terms = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : sum, size, terms) if (n > 32)
  for (int i = 0; i < n; ++i) {
    for (int j = i; j < n; ++j) {
      for (int k = j; k < n; ++k) {
        const double ijk = coefficient[w[i] ^ w[j] ^ w[k]];
        if (ijk == 0) continue;
        for (int l = k; l < n; ++l) {
          const double others = coefficient[w[i] ^ w[k] ^ w[l]] * coefficient[w[j] ^ w[k] ^ w[l]] *
                                coefficient[w[i] ^ w[j] ^ w[l]];
          if (others == 0) continue;
          const double term = orderings({i, j, k, l}) * c[i] * c[j] * c[k] * c[l] * ijk * others;
          sum += term;
          size += std::abs(term);
          ++terms;
        }
      }
    }
  }

  // 8 roundings in a term, and one for each addition, which add in quadrature. OpenCL's log2 may be
  // 3 ulp off. The factor is a margin on both.
  const double answer = -std::log2(sum);
  const double roundings = (8 + std::sqrt(terms)) * size / sum / std::numbers::ln2;
  const Expected right{answer, 4 * unit_roundoff<double> * (roundings + 2 * std::abs(answer))};
  return {
      .judge =
          [right](const Arrays& outputs) {
            return check_elements<double>(outputs, "answer", [&](std::int64_t) { return right; });
          },
      .tolerance =
          fmt::format("{:.2g}: the rounding of {} terms, added in any order", right.bound, terms)};
}

}  // namespace

Workload xor_lookup_workload() {
  return {.name = "xor-lookup",
          .baselines = {{"tuned", bind<false>}, {"tuned", bind<true>}},
          .reference = reference};
}

}  // namespace clcompare::native
#endif
