#include <cmath>
#include <numeric>
#include <random>

#include <doctest/doctest.h>

#include "clcompare/core/element_type.hpp"
#include "clcompare/core/kinds.hpp"
#include "clcompare/core/sizes.hpp"
#include "clcompare/core/statistics.hpp"
#include "clcompare/core/units.hpp"

using namespace clcompare;

TEST_CASE("the median's interval has the ranks of the published sign-test tables") {
  for (const auto& [count, low_rank, high_rank] :
       {std::array{6, 1, 6}, {10, 2, 9}, {20, 6, 15}, {100, 40, 61}}) {
    std::vector<double> ranks(count);
    std::iota(ranks.rbegin(), ranks.rend(), 1);
    const auto interval = median_interval(ranks);
    CHECK(interval.median == (count + 1) / 2.0);
    CHECK(interval.low == low_rank);
    CHECK(interval.high == high_rank);
    CHECK(interval.confidence >= 0.95);
  }
}

TEST_CASE("too few samples admit their lower confidence") {
  CHECK(median_interval({3, 1, 2}).confidence == doctest::Approx(0.75));
  CHECK(median_interval({1}).confidence == doctest::Approx(0));
}

TEST_CASE("the interval holds the median of a skewed distribution 95 times in 100") {
  std::mt19937 random(1);
  std::exponential_distribution<double> skewed;
  int covered = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    std::vector<double> samples(6 + trial % 30);
    for (double& value : samples) value = skewed(random);
    const auto interval = median_interval(samples);
    covered += interval.low <= std::log(2) && std::log(2) <= interval.high ? 1 : 0;
  }
  CHECK(covered >= 1900);
  CHECK(covered < 1980);
}

TEST_CASE("figures have three significant digits and a unit") {
  CHECK(format_seconds(0.0153) == "15.3 ms");
  CHECK(format_seconds(999.7e-6) == "1.00 ms");
  CHECK(format_seconds(31e-9) == "31.0 ns");
  CHECK(format_number(9.996) == "10.0");
  CHECK(format_number(12987) == "13000");
  CHECK(format_bytes(96 * mebi) == "96 MiB");
  CHECK(format_bandwidth(53.7e9) == "53.7 GB/s");
}

TEST_CASE("a printed size reads back as itself") {
  std::mt19937_64 random(2);
  for (int trial = 0; trial < 1000; ++trial) {
    const auto size = static_cast<std::int64_t>(1 + random() % 5000) << (random() % 35);
    CHECK(parse_size(format_size(size)) == size);
    CHECK(parse_size(format_size(size * 1000)) == size * 1000);
  }
}

TEST_CASE("every half that is a number survives a load and a store") {
  int changed = 0;
  for (std::uint32_t pattern = 0; pattern <= 0xFFFF; ++pattern) {
    const auto bits = static_cast<std::uint16_t>(pattern);
    const auto value = load_scalar(Scalar::f16, reinterpret_cast<const std::byte*>(&bits));
    std::uint16_t stored = 0;
    store_scalar(Scalar::f16, value, reinterpret_cast<std::byte*>(&stored));
    changed += stored != bits && !std::isnan(value) ? 1 : 0;
  }
  CHECK(changed == 0);
  const std::uint16_t largest = 0x7BFF;
  CHECK(load_scalar(Scalar::f16, reinterpret_cast<const std::byte*>(&largest)) == 65504);
}

TEST_CASE("a three-lane vector takes the room of four") {
  CHECK(size_bytes(parse_element_type("float3").value()) == 16);
  CHECK_FALSE(parse_element_type("float5"));
}

TEST_CASE("a slip gets the nearest name, and anything else the list") {
  CHECK(suggestion("gird", {"next", "grid"}) == " (did you mean \"grid\"?)");
  CHECK(suggestion("zebra", {"next", "grid"}) == " (choose from next, grid)");
  CHECK(parse_enum<Precision>("F64", "precision") == Precision::f64);
}

TEST_CASE("control characters are shown, and accents kept") {
  CHECK(printable("é\x1b[2J\n\xc2\x9b") == "é\\x1b[2J\\x0a\\x9b");
  CHECK(printable_lines("a\nb\r") == "a\nb\\x0d");
}

TEST_CASE("fingerprints are FNV-1a, so that stored ones stay valid") {
  CHECK(fingerprint("foobar") == "85944171f73967e8");
}
