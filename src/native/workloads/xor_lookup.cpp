#include <array>
#include <numbers>
#include <numeric>

#include "clcompare/native/workload.hpp"
#include "native/element_check.hpp"
#include "native/parallel.hpp"

namespace clcompare::native {
namespace {

constexpr int max_keys = 4096;
constexpr int table_size = 2 * max_keys;

struct Table {
  std::vector<double> coefficient = std::vector<double>(table_size);
  std::vector<std::uint8_t> is_key = std::vector<std::uint8_t>(table_size);
};

double square(double x) { return x * x; }

/// The terms that cl/xor-lookup/tuned.cl gives to one j, by the method that it explains. The loads
/// are scalar on purpose: gathering them with AVX-512 took 3 times as long on a Xeon, and 4 on
/// Zen 4.
double add_terms(std::span<const std::int32_t> w, const double* c, const Table& lookup, int j) {
  const double* table = lookup.coefficient.data();
  const std::uint8_t* is_key = lookup.is_key.data();
  std::array<std::int64_t, max_keys> hit_keys;
  std::array<double, max_keys> hit_factors;
  const std::int64_t key_j = w[j];
  double sum = square(square(square(c[j])));
  for (int i = 0; i < j; ++i) {
    const std::int64_t key_i = w[i];
    std::int64_t hits = 0;
#pragma GCC unroll 4
    for (std::size_t k = j + 1; k < w.size(); ++k) {
      hit_keys[hits] = k;  // kept only if it hits, which spares a branch; made a key below
      hits += is_key[key_i ^ key_j ^ w[k]];
    }

    double squares = 0;
    double products = 0;
    for (int l = 0; l < hits; ++l) {
      const std::int64_t key_l = w[hit_keys[l]];
      const double factor = c[hit_keys[l]] * table[key_i ^ key_j ^ key_l];
      double earlier = 0;
      for (int k = 0; k < l; ++k) {
        std::int64_t keys = hit_keys[k] ^ key_l;
        asm("" : "+r"(keys));  // g++ would vectorise the loop, and take its vectors apart again.
        earlier += hit_factors[k] * table[key_i ^ keys] * table[key_j ^ keys];
      }
      products += factor * earlier;
      squares += square(factor);
      hit_keys[l] = key_l;
      hit_factors[l] = factor;
    }
    const double both = c[i] * c[j];
    sum += both * (24 * products + 36 * both * squares) + 14 * square(square(both));
  }
  return sum;
}

Run bind(const Instance& instance, const Arrays& arrays) {
  const std::span<const std::int32_t> w = arrays.get<std::int32_t>("w");
  const double* c = arrays.get<double>("c").data();
  double* answer = arrays.get<double>("answer").data();
  return [=, table = Table(), partial = std::vector<double>(instance.n)](int threads) mutable {
    std::ranges::fill(table.coefficient, 0.0);
    std::ranges::fill(table.is_key, 0);
    for (std::size_t k = 0; k < w.size(); ++k) {
      table.coefficient[w[k]] = c[k];
      table.is_key[w[k]] = 1;
    }
    parallel_each(threads, w.size(), [&](int j) { partial[j] = add_terms(w, c, table, j); });
    *answer = -std::log2(std::accumulate(partial.begin(), partial.end(), 0.0));
  };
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
  std::vector<double> coefficient(table_size);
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
  return {.name = "xor-lookup", .baselines = {{"tuned", bind}}, .reference = reference};
}

}  // namespace clcompare::native
