#include <doctest/doctest.h>

#include "job/job_folder.hpp"

namespace clcompare {
namespace {

const std::string filter = R"toml(source = ["k.cl"]
guesses = ["n = 4"]
size.default = 4
buffers.flag = { type = "int", count = 1, access = "scratch", fill = { constant = 0 } }
[buffers.photo]
type = "uchar4"
image = { size = ["n + 1", 3], format = "UNORM_INT8" }
access = "out"
[[launch]]
kernel = "k"
args = ["photo", "sampler(Linear, normalized, repeat)", "bytes(0a 00FF)"]
global = ["n", 3]
offset = ["n - 4", 1]
[repeat]
times = 5
until = { buffer = "flag", equals = 0 }
reset = ["flag"]
)toml";

TEST_CASE_FIXTURE(TestJobFolder, "images, samplers, bytes, offsets and loops are read") {
  const auto instance = first_instance(filter);
  CHECK(instance.buffers[1].count == 15);
  CHECK(instance.buffers[1].image ==
        ImageShape{{5, 3}, ImageFormat::unorm_int8, ChannelOrder::rgba});
  const Dispatch& dispatch = instance.dispatches.at(4);
  CHECK(std::get<SamplerArgument>(dispatch.arguments[1]) ==
        SamplerArgument{Addressing::repeat, true, true});
  CHECK(std::get<ScalarArgument>(dispatch.arguments[2]).bytes ==
        std::vector{std::byte{10}, std::byte{0}, std::byte{255}});
  CHECK(dispatch.offset == std::vector<std::int64_t>{0, 1});
  CHECK(instance.loop.value().bounds == std::vector<std::size_t>{0, 1, 2, 3, 4, 5});
}

TEST_CASE_FIXTURE(TestJobFolder, "OpenCL's own names serve for formats, orders and samplers") {
  const auto ours = first_instance(filter);
  const auto theirs = first_instance(
      replaced(replaced(filter, "\"UNORM_INT8\"", "'CL_UNORM_INT8', order = 'CL_RGBA'"),
               "Linear, normalized, repeat",
               "CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT, CL_FILTER_LINEAR"));
  CHECK(theirs.buffers == ours.buffers);
  CHECK(theirs.dispatches[0].arguments == ours.dispatches[0].arguments);
}

TEST_CASE_FIXTURE(TestJobFolder, "the hash follows every source of a list and of a launch") {
  write("a.cl", "// one");
  for (const std::string& job : {replaced(filter, "[\"k.cl\"]", "['a.cl', 'k.cl']"),
                                 replaced(filter, "kernel =", "source = 'a.cl'\nkernel =")}) {
    const std::string before = load(job).hash;
    write("a.cl", "// " + before);
    CHECK(load(job).hash != before);
  }
}

TEST_CASE_FIXTURE(TestJobFolder, "a slip in those keys is named with its line") {
  const std::vector<std::array<std::string, 4>> slips{
      {"[\"k.cl\"]", "[]", ":1:", "is empty"},
      {"[\"k.cl\"]", "['k.cl',\n'gone.cl']", ":2:", "gone.cl"},
      {"[\"k.cl\"]", "[" + repeated("'k.cl',", 65) + "]", ":1:", "64"},
      {"[\"n = 4\"]", "[" + repeated("'a',", 257) + "]", ":2:", "256"},
      {"[\"n = 4\"]", "[4]", ":2:", "guesses"},
      {"size.default = 4", "size.default = 4\nsplit = 'n'", ":4:", "cannot be split"},
      {"uchar4", "uchar3", ":7:", "1, 2 or 4 numbers"},
      {"uchar4", "double", ":7:", "no images of double"},
      {"uchar4", "short4", ":7:", "snorm_int16 or signed_int16"},
      {"\"n + 1\", 3]", "]", ":7:", "one, two or three sizes"},
      {"\"n + 1\", 3]", "1, 1, 1, 1]", ":7:", "3"},
      {"n + 1", "n - 4", ":7:", "an image's size must be 1 or more"},
      {"n + 1", "m", ":7:", "\"m\""},
      {"n + 1", "9223372036854775807", ":7:", "overflow"},
      {"INT8\"", "INT8\", order = 'rg'", ":7:", "2 channels, and the type has 4"},
      {"access = \"out\"", "count = 15\naccess = 'out'", ":7:", "remove count"},
      {"Linear", "liner", ":11:", "did you mean \"linear\""},
      {"Linear", "clamp", ":11:", "addressing is given twice"},
      {"normalized, ", "", ":11:", "must be normalized"},
      {"00FF", "00F", ":11:", "two hexadecimal digits"},
      {"0a 00FF", "", ":11:", "two hexadecimal digits"},
      {"0a 00FF", repeated("00", 4097), ":11:", "4 KiB"},
      {"\"n - 4\", 1]", "0]", ":13:", "the same number of dimensions"},
      {"n - 4", "n - 5", ":13:", "an offset must be 0 or more"},
      {"n - 4", "passes", ":13:", "\"passes\""},
      {"n - 4", "9223372036854775807", ":13:", "overflows"},
      {"times = 5", "times = 100001", ":15:", "100000"},
      {"equals = 0", "equals = 0, below = 1", ":16:", "either equals or below"},
      {"equals = 0", "below = 0.5", ":16:", "whole number"},
      {"buffer = \"flag\"", "buffer = 'photo'", ":16:", "a buffer of numbers"},
      {"\"scratch\"", "'in'", ":16:", "that the kernels write"},
      {"reset = [\"flag\"]", "reset = ['photo']", ":17:", "needs a fill"}};
  for (const auto& slip : slips) {
    const auto error = error_of([&] { first_instance(replaced(filter, slip[0], slip[1])); });
    CHECK_MESSAGE((mentions(error, "job.toml" + slip[2]) && mentions(error, slip[3])), error);
  }
}

}  // namespace
}  // namespace clcompare
