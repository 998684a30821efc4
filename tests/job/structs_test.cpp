#include <cstring>

#include <doctest/doctest.h>

#include "clcompare/job/data.hpp"
#include "job/job_folder.hpp"

// tests/end_to_end/test_structs.py holds the layout against an OpenCL compiler.

namespace clcompare {
namespace {

const std::string robots = R"toml(source = "k.cl"
defines = { LENGTH = "double", ARMS = 2 }
structs.Arm.fields = ["float angle", "unsigned char grip;"]
structs.Robot.fields = ["int id", "struct Arm arms[ARMS]", "LENGTH\treach [2]"]
[buffers.robots]
type = "Robot"
count = 9
access = "inout"
fill = { id = { ramp = [5, 1] }, arms = { constant = 1 }, reach = { random = [1, 2] } }
[[launch]]
kernel = "k"
args = ["robots", "Robot(1, 2, 3, 4, 5, 6)"]
global = 1
)toml";

struct Robot {
  int id;
  struct Arm {
    float angle;
    unsigned char grip;
  };
  std::array<Arm, 2> arms;
  std::array<double, 2> reach;
};

Robot robot_at(std::span<const std::byte> memory, std::size_t index) {
  Robot robot{};
  REQUIRE(memory.size() >= (index + 1) * sizeof(robot));
  std::memcpy(&robot, &memory[index * sizeof(robot)], sizeof(robot));
  return robot;
}

std::vector<std::byte> filled_memory(const Buffer& buffer) {
  std::vector<std::byte> memory(size_bytes(buffer));
  fill_buffer(buffer, memory);
  return memory;
}

TEST_CASE_FIXTURE(TestJobFolder, "a field takes the fill whose name is closest to its own") {
  const auto job = replaced(robots, "arms = { constant = 1 }",
                            "arms = { constant = 1 }, 'arms.grip' = { constant = 2 }, "
                            "'arms[1]'.grip = { constant = 3 }");
  const Robot robot = robot_at(filled_memory(first_instance(job).buffers[0]), 8);
  CHECK(robot.id == 13);
  CHECK(robot.arms[1].angle == 1);
  CHECK(robot.arms[0].grip == 2);
  CHECK(robot.arms[1].grip == 3);
  CHECK(std::clamp(robot.reach[1], 1.0, 2.0) == robot.reach[1]);
  CHECK(robot.reach[0] != robot.reach[1]);
}

TEST_CASE_FIXTURE(TestJobFolder, "any part of a buffer of structs fills as in the whole") {
  const Buffer buffer = first_instance(robots).buffers[0];
  const auto whole = filled_memory(buffer);
  for (std::size_t start = 0; start + 50 <= whole.size(); start += 31) {
    std::vector<std::byte> part(50);
    fill_part(buffer, start, part);
    CHECK(std::ranges::equal(part, std::span(whole).subspan(start, part.size())));
  }
}

TEST_CASE_FIXTURE(TestJobFolder, "a struct by value takes a value for each field or each number") {
  const auto passed = [&](const std::string& job) {
    return robot_at(std::get<ScalarArgument>(first_instance(job).dispatches[0].arguments[1]).bytes,
                    0);
  };
  CHECK(passed(robots).arms[1].angle == 4);
  CHECK(passed(robots).reach == std::array{6.0, 6.0});
  CHECK(passed(replaced(robots, "5, 6)", "5, 6, max(7, 2))")).reach == std::array{6.0, 7.0});
}

TEST_CASE_FIXTURE(TestJobFolder, "a slip in a struct is named with its line") {
  const std::vector<std::array<std::string, 4>> slips{
      {"float angle", "float angle, speed", ":3:", "one type and one name"},
      {"float angle", "float* angle", ":3:", "one type and one name"},
      {"float angle", "float angle[0]", ":3:", "one type and one name"},
      {"float angle", "flaot angle", ":3:", "did you mean \"float\""},
      {"float angle", "real angle", ":3:", "does not follow --precision"},
      {"float angle", "Robot owner", ":3:", "must stand above"},
      {"float angle", "int grip", ":3:", "\"grip\" is given twice"},
      {"structs.Arm", "structs.float4", ":3:", "taken already"},
      {"ARMS = 2", "ARMS = 256", ":4:", "512 fields"},
      {"reach [2]", "reach[131072]", ":4:", "1 MiB"},
      {"reach [2]", "reach[99999999999][99999999999]", ":4:", "1 MiB"},
      {"int id", "int " + std::string(257, 'i'), ":4:", "256 characters"},
      {"reach [2]", "reach[512]", ":12:", "the limit for a value is 4 KiB"},
      {"\"Robot\"", "\"robot\"", ":6:", "did you mean \"Robot\""},
      {"id = { ramp = [5, 1] }, ", "", ":9:", "lacks the field \"id\""},
      {"id = { ramp", "di = { ramp", ":9:", "\"di\""},
      {"constant = 1", "constant = 300", ":9:", "arms[0].grip"},
      {"constant = 1", "file = 'k.cl'", ":9:", "whole structs"},
      {"5, 6)", "5)", ":12:", "or all its 7 numbers, not 5"},
      {"2, 3,", "2, 0.5,", ":12:", "Robot.arms[0].grip is 0.5"}};
  for (const auto& slip : slips) {
    const auto error = error_of([&] { first_instance(replaced(robots, slip[0], slip[1])); });
    CHECK_MESSAGE((mentions(error, "job.toml" + slip[2]) && mentions(error, slip[3])), error);
  }
}

}  // namespace
}  // namespace clcompare
