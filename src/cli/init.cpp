#include <cerrno>
#include <cstdio>
#include <cstring>

#include <fmt/core.h>

#include "clcompare/core/child_process.hpp"
#include "clcompare/job/draft.hpp"
#include "clcompare/measure/failure.hpp"
#include "clcompare/worker/workers.hpp"
#include "cli/commands.hpp"
#include "cli/measuring.hpp"
#include "cli/outputs.hpp"

namespace clcompare {
namespace {

namespace fs = std::filesystem;

/// Asks each device in turn, since one may lack what the kernel needs, such as doubles.
std::vector<Signature> read_signatures(const Program& program, double timeout_s) {
  turn_interrupts_into_exceptions();
  Workers workers(timeout_s);
  const auto discovery = workers.discover();
  if (discovery.devices.empty()) {
    throw NoDeviceError(
        "init needs an OpenCL device to compile the kernel; `clcompare devices` says what to "
        "install");
  }
  std::string first_failure;
  for (const auto& found : discovery.devices) {
    try {
      return workers.signatures(found.device.id, program);
    } catch (const CaseFailure& failure) {
      if (first_failure.empty()) first_failure = trim(failure.what());
    }
  }
  throw InputError(fmt::format(
      "{}: {}\nIf its host program passes macros with -D, give them as --define NAME=VALUE,...",
      program.file_name, first_failure));
}

InputError exists_already(const fs::path& path) {
  return InputError(path.string() +
                    " exists already, and init never overwrites; move it away first");
}

void write_new_file(const fs::path& path, const std::string& text) {
  std::FILE* file = std::fopen(path.c_str(), "wxe");
  if (file == nullptr && errno == EEXIST) throw exists_already(path);
  const bool written = file != nullptr && std::fputs(text.c_str(), file) >= 0;
  if (file != nullptr && std::fclose(file) == 0 && written) return;
  const int error = errno;
  if (file != nullptr) std::remove(path.c_str());
  throw InputError(fmt::format("cannot write {}: {}", path.string(), std::strerror(error)));
}

int run_init(const Arguments& arguments) {
  if (arguments.operands.size() != 1) {
    throw InputError("init takes one kernel file, as in: clcompare init my.cl");
  }
  const fs::path kernel_path = arguments.operands.front();
  const auto program = load_kernel_file(kernel_path, arguments.value("define").value_or(""));
  const auto job_path = fs::path(kernel_path).replace_extension(".toml");
  std::error_code ignored;
  if (fs::exists(job_path, ignored)) throw exists_already(job_path);
  write_new_file(job_path, draft_job(program, read_signatures(program, timeout_from(arguments))));
  const auto shown = printable(job_path.string());
  print_result(fmt::format("Wrote {}. Check its guesses, then run: clcompare {}\n", shown,
                           as_shell_word(shown)));
  return 0;
}

}  // namespace

Command init_command() {
  return {.name = "init",
          .operands = "KERNEL.cl",
          .summary =
              "Drafts a job file from a kernel's signature. It is written beside the kernel, and "
              "never over another file.",
          .options = {{"define", "MACROS", "macros that the kernel needs: TILE=16,REAL=float"},
                      {"timeout", "SECONDS", "deadline for the build"}},
          .examples = {"clcompare init my.cl", "clcompare init blur.cl --define RADIUS=3"},
          .run = run_init};
}

}  // namespace clcompare
