#include <cstring>

#include <doctest/doctest.h>

#include "job/job_folder.hpp"

namespace clcompare {
namespace {

using Extents = std::vector<std::int64_t>;
using Macros = std::vector<std::pair<std::string, std::string>>;

const std::string heat = R"toml(format = 1
source = "k.cl"
[size]
default = 100
[params]
area = "side*side"
side = "n"
steps = 3
[defines]
REAL = "float"
[tune]
TILE = [16, 8]
GROUP = [1, 2]
[work]
flops = "5*area*steps"
[buffers.next]
type = "float"
count = "area"
access = "scratch"
[buffers.grid]
type = "REAL"
count = "area"
access = "inout"
fill = { random = [0, 1] }
[[launch]]
kernel = "diffuse"
args = ["grid", "next", "int(t)", "float(0.25)", "local(4*TILE)"]
global = ["round_up(n, TILE)", "round_up(n, TILE)"]
local = ["TILE", "TILE"]
[repeat]
times = "steps"
index = "t"
swap = [["grid", "next"]]
)toml";

template <typename Value>
Value scalar(const Argument& argument) {
  const auto& bytes = std::get<ScalarArgument>(argument).bytes;
  REQUIRE(bytes.size() == sizeof(Value));
  Value value;
  std::memcpy(&value, bytes.data(), sizeof(value));
  return value;
}

TEST_CASE_FIXTURE(TestJobFolder, "buffers and candidates keep the file's order") {
  const auto job = load(heat);
  CHECK(job.name == "job");
  CHECK_FALSE(job.size.sweep_from);
  const auto& candidates = job.variants.at(0).candidates;
  REQUIRE(candidates.size() == 4);
  CHECK(candidates[0].tuning == std::map<std::string, std::string>{{"TILE", "16"}, {"GROUP", "1"}});
  CHECK(candidates[1].tuning == std::map<std::string, std::string>{{"TILE", "16"}, {"GROUP", "2"}});
  const auto instance = first_instance(heat);
  CHECK(instance.buffers.at(0).name == "next");
  CHECK(instance.buffers.at(1).count == 10000);
  CHECK(instance.flops == 150000);
}

TEST_CASE_FIXTURE(TestJobFolder, "a repeat is unrolled with its index and swaps") {
  const auto instance = first_instance(heat + R"toml([[launch]]
kernel = "finish"
stage = "after"
args = ["grid"]
global = 1
[[launch]]
kernel = "start"
stage = "before"
args = ["grid"]
global = 1
[[launch]]
kernel = "shrink"
global = ["1 - min(t, 1)"]
)toml");
  std::vector<std::size_t> launches;
  for (const auto& dispatch : instance.dispatches) launches.push_back(dispatch.launch);
  REQUIRE(launches == std::vector<std::size_t>{2, 0, 3, 0, 0, 1});
  const auto& second_pass = instance.dispatches[3];
  CHECK(second_pass.global == Extents{112, 112});
  CHECK(std::get<BufferArgument>(second_pass.arguments[0]).storage == 0);
  CHECK(scalar<int>(second_pass.arguments[2]) == 1);
  CHECK(scalar<float>(second_pass.arguments[3]) == 0.25F);
  CHECK(std::get<LocalArgument>(second_pass.arguments[4]).size_bytes == 64);
  CHECK(std::get<BufferArgument>(instance.dispatches[5].arguments[0]).storage == 0);
  CHECK(instance.buffers[1].final_storage == 0);
  CHECK(instance.launches[0].where == "job.toml:25");
}

TEST_CASE_FIXTURE(TestJobFolder, "scalar arguments hold their exact bytes") {
  const auto argument = [&](const std::string& text) {
    return first_instance(replaced(heat, "float(0.25)", text)).dispatches[0].arguments[3];
  };
  CHECK(scalar<double>(argument("double(0.1)")) == 0.1);
  CHECK(scalar<float>(argument(" float ( -1e-3f ) ")) == -1e-3F);
  CHECK(scalar<float>(argument("float(n + 1)")) == 101);
  CHECK(scalar<std::uint64_t>(argument("ulong(18446744073709551615)")) == UINT64_MAX);
  CHECK(scalar<std::int8_t>(argument("char(-128)")) == -128);
  CHECK(scalar<std::array<int, 4>>(argument("int3(1, min(n, 2), 3)")) == std::array{1, 2, 3, 0});
  CHECK(scalar<std::array<float, 2>>(argument("float2(0.5)")) == std::array{0.5F, 0.5F});
}

TEST_CASE_FIXTURE(TestJobFolder, "a tuned macro is passed only if the source may use it") {
  CHECK(first_instance(heat).programs[0].macros == Macros{{"REAL", "float"}, {"TILE", "16"}});
  write("k.cl", "// GROUP\n/* GROUP */ SUBGROUP \"GROUP\" TILE");
  CHECK(first_instance(heat).programs[0].macros.size() == 2);
  CHECK(first_instance(replaced(heat, "[tune]", "TWICE = \"2*GROUP\"\n[tune]"))
            .programs[0]
            .macros.size() == 4);
  for (const char* source :
       {"#include \"other.h\"", "#define JOIN(a, b) a##b", "'\"' TILE GROUP"}) {
    write("k.cl", source);
    CHECK(first_instance(heat).programs[0].macros.size() == 3);
  }
}

TEST_CASE_FIXTURE(TestJobFolder, "a forced work-group size carries its macro along") {
  const auto job = load(heat);
  const auto forced = [&](const Extents& local) {
    return instantiate(job, {.variant = "default", .n = 100, .local = local});
  };
  CHECK(forced({3}).dispatches[0].local == Extents{3, 3});
  CHECK(forced({3}).dispatches[0].global == Extents{102, 102});
  CHECK(forced({3, 3}).programs[0].macros.back().second == "3");
  CHECK(forced({8, 4}).dispatches[0].local == Extents{8, 4});
  CHECK(forced({8, 4}).names.at("TILE") == 16);
  CHECK(forced({2, 2, 2}).dispatches[0].local == Extents{2, 4});
}

TEST_CASE_FIXTURE(TestJobFolder, "variants take from the top level, and real follows precision") {
  write("other.cl", "");
  const auto job = load(R"toml(precision = ["f64", "f32"]
source = "k.cl"
size = { default = "1Ki", min = 5, multiple_of = 4 }
params = { width = 1, bytes = "width*real_bytes" }
buffers.x = { type = "real4", count = "n", access = "out" }
launch = { kernel = "k", args = ["x", "real(0.5)"], global = "bytes" }
[[variant]]
name = "tuned"
suits = "GPU"
candidates = [{ TILE = 4 }, { TILE = 2.0, suits = "cpu" }]
[[variant]]
name = "naive"
[[variant]]
name = "tuned"
source = "other.cl"
split = "width"
params.width = "n"
buffers.own = { type = "int", count = 1, access = "scratch" }
)toml");
  CHECK(job.size.min == 8);
  CHECK(job.size.sweep_from == 8);
  REQUIRE(job.variants.size() == 2);
  const auto& tuned = job.variants[0].candidates;
  REQUIRE(tuned.size() == 3);
  CHECK(tuned[0].suits == DeviceType::gpu);
  CHECK(tuned[1].suits == DeviceType::cpu);
  CHECK(tuned[1].tuning.at("TILE") == "2.0");
  CHECK(tuned[2].tuning.at("source") == "other.cl");
  const auto instance = instantiate(job, {"tuned", 2, 12, Precision::f64});
  CHECK(size_bytes(instance.buffers[0]) == 12 * 32);
  CHECK_FALSE(instance.buffers.at(1).shared);
  CHECK(instance.dispatches[0].global == Extents{96});
  CHECK(scalar<double>(instance.dispatches[0].arguments[1]) == 0.5);
  CHECK(instance.programs[0].macros[2].second == "double4");
  const auto slice = instantiate(job, {"tuned", 2, 12, Precision::f32, {{"width", 5}}});
  CHECK(slice.dispatches[0].global == Extents{20});
}

TEST_CASE_FIXTURE(TestJobFolder, "the default variant is the named one, or tuned, or the first") {
  const auto with_variants = [](const std::string& top_level, const std::string& second) {
    return top_level + "\n" + heat + "[[variant]]\nname = 'plain'\n[[variant]]\nname = " + second;
  };
  CHECK(load(with_variants("", "'tiled'")).default_variant == "plain");
  CHECK(load(with_variants("", "'tuned'")).default_variant == "tuned");
  CHECK(load(with_variants("default_variant = 'Plain'", "'tuned'")).default_variant == "plain");
  CHECK(mentions(error_of([&] { load(with_variants("default_variant = 'tilde'", "'tiled'")); }),
                 ":1: unknown variant \"tilde\""));
}

TEST_CASE_FIXTURE(TestJobFolder, "the hash follows includes, and not how files were saved") {
  const auto job = replaced(heat, "\"k.cl\"", "\"cl/k.cl\"\noptions = \"-I headers -DX\"");
  write("cl/k.cl", "#include \"a.h\"\n#include <missing.h>\n");
  write("cl/a.h", " # include <b.h>\n#include \"a.h\"\n");
  write("headers/b.h", "one\n");
  const auto hash = load(job).hash;
  CHECK(first_instance(job).programs[0].options == "-I../headers -DX");
  write("headers/b.h", "\xEF\xBB\xBFone\r\n");
  CHECK(load("\xEF\xBB\xBF" + replaced(job, "\n", "\r\n")).hash == hash);
  write("headers/b.h", "two\n");
  CHECK(load(job).hash != hash);
}

TEST_CASE_FIXTURE(TestJobFolder, "a job whose data files fit one size has no sweep") {
  write("grid.bin", std::string(40000, '\0'));
  const auto swept = replaced(heat, "default = 100", "default = 100\nmin = 2");
  CHECK(load(swept).size.sweep_from == 2);
  CHECK_FALSE(load(replaced(swept, "random = [0, 1]", "file = \"grid.bin\"")).size.sweep_from);
}

struct Slip {
  std::string right;
  std::string wrong;
  std::string message;
};

TEST_CASE_FIXTURE(TestJobFolder, "loading names the line and cause of each slip") {
  const std::vector<Slip> slips{
      {"format = 1", "format = 2\nnovel = 1", ":1: the job has format 2"},
      {"source =", "sorce =", ":2: unknown key \"sorce\" (did you mean \"source\"?)"},
      {"k.cl", "gone.cl", ":2: cannot read"},
      {"default = 100", "default = 0", ":4: the size \"0\" is too small"},
      {"default = 100", "default = 100\nmultiple_of = 16",
       ":4: the default, 100, is not a multiple"},
      {"default = 100", "default = 100\nmax = 9", ":4: the default, 100, is above max"},
      {"[size]\ndefault = 100", "\n", ":7: unknown name \"n\": the job needs a [size]"},
      {"side = \"n\"", "side = \"area\"", ":6: a cycle among params: area -> side -> area"},
      {"side = \"n\"", "side = n", ":7: not valid TOML"},
      {"side = \"n\"", "side = \"t\"", ":7: unknown name \"t\": the index"},
      {"side = \"n\"", "side = \"REAL\"",
       ":7: unknown name \"REAL\": that macro is not an integer"},
      {"side = \"n\"", "side = 4294967296", ":6: 64-bit overflow"},
      {"steps = 3", "steps = 0.5", ":8: \"steps\" must be an integer, not a decimal"},
      {"steps = 3", "steps = 3\nn = 1", ":9: the name \"n\" is taken"},
      {"REAL = \"float\"", "REAL = \"float\"\nTILE = 1", ":13: TILE is both defined and tuned"},
      {"[16, 8]", "[]", ":12: TILE has no values"},
      {"[16, 8]", "[16, \"wide\"]", ":27: unknown name \"TILE\""},
      {"5*area", "5*aera", ":15: unknown name \"aera\" (did you mean \"area\"?)"},
      {"buffers.next", "buffers.\"../next\"", ":16: the buffer name"},
      {"type = \"float\"", "type = \"flaot\"",
       ":17: unknown type \"flaot\" (did you mean \"float\"?)"},
      {"type = \"float\"", "type = \"real\"", ":17: the type real needs precision"},
      {"access = \"scratch\"", "", ":16: \"next\" needs the key \"access\""},
      {"\"scratch\"", "\"in\"", ":16: the in buffer \"next\" needs a fill"},
      {"\"scratch\"", "\"temporary\"", ":19: unknown access"},
      {"random =", "randon =", ":24: unknown key \"randon\""},
      {"[0, 1]", "[0]", ":24: random takes two values"},
      {"random = [0, 1]", "file = \"gone.npy\"", ":24: cannot read gone.npy"},
      {"[\"grid\", \"next\", ", "[\"gird\", \"next\", ",
       ":27: unknown buffer \"gird\" (did you mean"},
      {"\"int(t)\"", "\"t\"", "a value needs its type"},
      {"\"int(t)\"", "4", ":27: an argument is"},
      {"float(0.25)", "float(1.0/n)", ":27: in \"1.0/n\""},
      {"float(0.25)", "float4(1, 2)", ":27: float4 takes one value or 4"},
      {"[\"TILE\", \"TILE\"]", "[\"TILE\"]", ":29: local and global need the same number"},
      {"[[\"grid\", \"next\"]]", "[\"grid\", \"next\"]", ":33: swap is a list of pairs"}};
  for (const auto& slip : slips) {
    const auto message = error_of([&] { load(replaced(heat, slip.right, slip.wrong)); });
    CAPTURE(message);
    CHECK(message.starts_with((path() / "job.toml:").string()));
    CHECK(mentions(message, slip.message));
  }
}

TEST_CASE_FIXTURE(TestJobFolder, "instantiating names the line of a value that does not fit") {
  const std::vector<Slip> slips{
      {"default = 100", "default = 4e9",
       ":6: 64-bit overflow in \"side*side\", with side = 4000000000"},
      {"default = 100", "default = 1e9", ":18: 1000000000000000000 elements put \"next\" beyond"},
      {"count = \"area\"", "count = \"n - 100\"", ":18: a buffer's count must be 1 or more"},
      {"count = \"area\"", "count = 7", ":33: swapped buffers must be alike"},
      {"[0, 1]", "[1, 1.00000001]", ":24: the range [1, 1.00000001) holds no float"},
      {"[0, 1]", "[0, 1e39]", "overflows float"},
      {"int(t)", "uchar(254 + t)", ":27: uchar(254 + t) is 256, which overflows uchar (0 to 255)"},
      {"int(t)", "int(0.5)", "int needs a whole number"},
      {"4*TILE", "t", ":27: a local argument's size must be 1 or more"},
      {"\"round_up(n, TILE)\"", "\"1 - t\"", ":28: a global size must be 0 or more"},
      {"steps = 3", "steps = 1e12", ":31: 1000000000000 passes exceed the limit"}};
  for (const auto& slip : slips) {
    const auto message = error_of([&] { first_instance(replaced(heat, slip.right, slip.wrong)); });
    CAPTURE(message);
    CHECK(mentions(message, slip.message));
  }
}

TEST_CASE_FIXTURE(TestJobFolder, "input past a limit is refused") {
  const auto refusal = [&](const std::string& text) { return error_of([&] { load(text); }); };
  CHECK(mentions(refusal(heat + repeated("#", 300'000)), "larger than the limit"));
  CHECK(mentions(refusal("a = " + repeated("[", 100'000)), ":1: nested deeper"));
  CHECK(mentions(refusal("\n[" + repeated("a.", 100'000) + "a]"), ":2: nested deeper"));
  CHECK(mentions(refusal(repeated("\",\".", 50'000) + "a = 1"), ":1: nested deeper"));
  CHECK(refusal("name = '''" + repeated("[.", 99) + "''''\n# " + repeated("{", 99) + "\n" + heat) ==
        "no error");
  std::string tune = "[tune]\n";
  for (int i = 0; i < 70; ++i) tune += "A" + std::to_string(i) + " = [1, 2]\n";
  CHECK(mentions(refusal(replaced(heat, "[tune]", tune)), "limit of 1024 candidates"));
  CHECK(mentions(refusal(heat + repeated("[[launch]]\n", 300)), "the limit is 256"));
}

TEST_CASE("every candidate of every built-in instantiates at both ends of its sizes") {
  const auto names = built_in_workloads();
  REQUIRE(names.at(0) == "vector-add");
  for (const auto& name : names) {
    const auto job = load_job(name);
    CHECK(job.name == name);
    for (const auto& variant : job.variants) {
      for (std::size_t i = 0; i < variant.candidates.size(); ++i) {
        for (const auto n : {job.size.min, job.size.max.value_or(job.size.default_size)}) {
          CHECK_FALSE(
              instantiate(job, {variant.name, i, n, job.precisions.back()}).dispatches.empty());
        }
      }
    }
  }
}

TEST_CASE("a name that is no job says what to do") {
  CHECK(load_job("Vector-Add").locator == "vector-add");
  CHECK(mentions(error_of([] { load_job("vectoradd"); }), "did you mean \"vector-add\"?"));
  CHECK(mentions(error_of([] { load_job("mine.CL"); }), "clcompare init mine.CL"));
  CHECK(mentions(error_of([] { load_job("gone.TOML"); }), "cannot read gone.TOML"));
}

}  // namespace
}  // namespace clcompare
