#include "clcompare/job/data.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <set>

#include <doctest/doctest.h>

#include "job/job_folder.hpp"
#include "job/npy_header.hpp"

// Files that NumPy itself wrote are in tests/end_to_end/test_data_files.py.

namespace clcompare {
namespace {

using Numbers = std::vector<long double>;

/// Every stored lane of a filled buffer.
Numbers filled(const std::string& type, std::int64_t count, const Fill& fill,
               const std::string& name = "x") {
  const Buffer buffer{
      .name = name, .type = *parse_element_type(type), .count = count, .fill = fill};
  std::vector<std::byte> memory(size_bytes(buffer), std::byte{0xAB});
  fill_buffer(buffer, memory);
  Numbers values;
  for (std::size_t at = 0; at < memory.size(); at += size_bytes(buffer.type.scalar)) {
    values.push_back(load_scalar(buffer.type.scalar, &memory[at]));
  }
  return values;
}

std::set<long double> distinct(const Numbers& values) { return {values.begin(), values.end()}; }

TEST_CASE("constants and ramps fill lane by lane") {
  CHECK(filled("half2", 1, {FillKind::constant, 0.5}) == Numbers{0.5, 0.5});
  CHECK(filled("ulong", 1, {FillKind::constant, UINT64_MAX}) == Numbers{UINT64_MAX});
  CHECK(filled("char", 3, {FillKind::ramp, 1, -2}) == Numbers{1, -1, -3});
  CHECK(filled("float3", 2, {FillKind::ramp, 1, 0.5}) == Numbers{1, 1.5, 2, 0, 2.5, 3, 3.5, 0});
}

TEST_CASE("random data depends on the name and the index alone") {
  const Fill fill{FillKind::random, -1, 1};
  const auto few = filled("float", 1000, fill);
  const auto many = filled("float", 300'000, fill);  // enough for threads
  CHECK(std::equal(few.begin(), few.end(), many.begin()));
  CHECK(few == filled("float4", 250, fill));
  CHECK(few != filled("float", 1000, fill, "y"));
  const auto mean = std::accumulate(many.begin(), many.end(), 0.0L) / many.size();
  const auto squares = std::inner_product(many.begin(), many.end(), many.begin(), 0.0L);
  CHECK(std::abs(mean) < 0.005);
  CHECK(std::abs(squares / many.size() - 1.0 / 3) < 0.005);
}

TEST_CASE("random data reaches its lowest value and never its end, even after rounding") {
  using Set = std::set<long double>;
  CHECK(distinct(filled("short", 500, {FillKind::random, -2, 1})) == Set{-2, -1, 0});
  CHECK(distinct(filled("uchar", 9000, {FillKind::random, 0, 256})).size() == 256);
  CHECK(distinct(filled("half", 500, {FillKind::random, 1024, 1026})) == Set{1024, 1025});
  CHECK(distinct(filled("float", 500, {FillKind::random, 0x1p23, 0x1p23 + 2})) ==
        Set{0x1p23, 0x1p23 + 1});
  CHECK(distinct(filled("double", 500, {FillKind::random, 0x1p52, 0x1p52 + 2})) ==
        Set{0x1p52, 0x1p52 + 1});
  CHECK(*distinct(filled("ulong", 500, {FillKind::random, 0, 0x1p64L})).rbegin() > 0x1p63L);
}

TEST_CASE("sorted_distinct and unit_vector keep their promises") {
  CHECK(filled("int", 4, {FillKind::sorted_distinct, -1, 3}) == Numbers{-1, 0, 1, 2});
  const auto keys = filled("ushort", 400, {FillKind::sorted_distinct, 1, 4097});
  CHECK(std::ranges::is_sorted(keys));
  CHECK(distinct(keys).size() == 400);
  CHECK(keys.back() > 4000);
  CHECK(keys.back() <= 4096);
  const auto unit = filled("double", 100, {FillKind::unit_vector});
  CHECK(std::abs(std::inner_product(unit.begin(), unit.end(), unit.begin(), 0.0L) - 1) < 1e-14);
  CHECK(*distinct(unit).begin() < 0);
}

std::string npy_file(const std::string& dictionary, int version = 1) {
  std::string length(version == 1 ? 2 : 4, '\0');
  length[0] = static_cast<char>(dictionary.size() % 256);
  length[1] = static_cast<char>(dictionary.size() / 256);
  return "\x93NUMPY" + std::string{static_cast<char>(version), 0} + length + dictionary;
}

TEST_CASE("a header is read in any version, key order and spacing, and never when cut short") {
  const std::vector<std::string> codes{"i1", "u1", "i2", "u2", "i4", "u4",
                                       "i8", "u8", "f2", "f4", "f8"};
  std::mt19937_64 random(4);
  for (int trial = 0; trial < 2000; ++trial) {
    const auto gap = [&] { return std::string(random() % 3, ' '); };
    const auto type = random() % codes.size();
    const bool big_endian = random() % 2 == 0;
    const bool fortran_order = random() % 2 == 0;
    std::vector<std::int64_t> shape(random() % 5);
    std::string extents;
    for (auto& extent : shape) {
      extent = static_cast<std::int64_t>(random() % 1000);
      extents += gap() + std::to_string(extent) + (random() % 4 == 0 ? "L," : ",");
    }
    std::vector<std::string> entries{
        "'descr':" + gap() + (big_endian ? "'>" : "'<") + codes[type] + "'",
        "\"fortran_order\"" + gap() + (fortran_order ? ":True" : ": False"),
        "'shape': (" + extents + gap() + ")"};
    std::shuffle(entries.begin(), entries.end(), random);
    const auto file = npy_file(
        "{" + join(entries, "," + gap()) + "}" + std::string(trial % 300, ' '), 1 + trial % 3);
    CAPTURE(file);
    const auto header = parse_npy_header(file + "data");
    REQUIRE(header.scalar == static_cast<Scalar>(type));
    REQUIRE(header.big_endian == big_endian);
    REQUIRE(header.fortran_order == fortran_order);
    REQUIRE(header.shape == shape);
    REQUIRE(header.size_bytes == file.size());
    REQUIRE_THROWS_AS(parse_npy_header(file.substr(0, random() % file.size())), InputError);
    const auto written = format_npy_header(header.scalar, shape);
    REQUIRE(written.size() % 64 == 0);
    REQUIRE(parse_npy_header(written).shape == shape);
  }
}

TEST_CASE("a damaged header is refused") {
  const std::string sound = "{'descr': '<f4', 'fortran_order': False, 'shape': (2, 3)}";
  const auto refusal = [&](const std::string& old, const std::string& with) {
    return error_of([&] { parse_npy_header(npy_file(replaced(sound, old, with))); });
  };
  CHECK(mentions(refusal("2, 3", "-2, -3"), "damaged"));
  CHECK(mentions(refusal("2, 3", "4294967296, 4294967296"), "beyond any memory"));
  CHECK(mentions(refusal("'descr': '<f4',", ""), "lacks descr"));
  CHECK(mentions(refusal("'descr': '<f4'", "'shape': ()"), "damaged"));
  CHECK(mentions(refusal("<f4", ""), "OpenCL lacks"));
  CHECK(mentions(error_of([&] { parse_npy_header(npy_file(sound, 4)); }), "version 4"));
}

TEST_CASE_FIXTURE(TestJobFolder, "a raw file must have exactly the buffer's length") {
  const Fill fill{.kind = FillKind::file, .file = write("x.bin", "\x01\x02\x03")};
  CHECK(filled("uchar", 3, fill) == Numbers{1, 2, 3});
  CHECK(mentions(error_of([&] { filled("uchar", 4, fill); }), "x.bin has 3 bytes"));
  CHECK(mentions(error_of([&] { filled("uchar", 2, fill); }), "needs 2"));
}

}  // namespace
}  // namespace clcompare
