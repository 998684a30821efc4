#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include <fmt/core.h>

#include "clcompare/core/child_process.hpp"
#include "clcompare/draft/draft.hpp"
#include "clcompare/job/code.hpp"
#include "clcompare/job/program.hpp"
#include "clcompare/measure/failure.hpp"
#include "clcompare/worker/workers.hpp"
#include "cli/commands.hpp"
#include "cli/init_advice.hpp"
#include "cli/measuring.hpp"
#include "cli/outputs.hpp"

namespace clcompare {
namespace {

namespace fs = std::filesystem;

struct Reading {
  std::vector<KernelReading> kernels;
  std::string lack;  ///< why they are known only by their signatures, if they are
};

/// Reads a file with the simulator's front end, or else with each device's compiler in turn, since
/// one may lack what the kernel needs, such as doubles.
class KernelFileReader {
 public:
  explicit KernelFileReader(Workers& workers) : workers_(workers) {}

  /// Throws a CaseFailure with a compiler's log.
  Reading read(const Program& program) {
    try {
      return {workers_.read_kernels(program)};
    } catch (const CaseFailure& failure) {
      const bool is_missing = failure.status == Status::skipped;
      if (!devices_) devices_ = workers_.discover().devices;
      if (devices_->empty() && !is_missing) throw;
      return {read_on_devices(program),
              fmt::format("Only the kernel's signature could be read, since {}.",
                          is_missing ? failure.what() : "the simulator cannot compile it")};
    }
  }

 private:
  std::vector<KernelReading> read_on_devices(const Program& program) {
    std::optional<CaseFailure> first_failure;
    for (const FoundDevice& found : *devices_) {
      try {
        std::vector<KernelReading> kernels;
        for (const Signature& signature : workers_.signatures(found.device.id, program))
          kernels.push_back(reading_of_signature(signature));
        std::ranges::stable_sort(kernels, {}, [&](const KernelReading& kernel) {
          return program.source.find(" " + kernel.signature.kernel);  // Drivers keep no order.
        });
        return kernels;
      } catch (const CaseFailure& failure) {
        if (!first_failure) first_failure = failure;
      }
    }
    if (first_failure) throw CaseFailure(*first_failure);
    throw NoDeviceError(
        "init needs the simulator Oclgrind or an OpenCL device to compile the kernel; `clcompare "
        "devices` says what to install");
  }

  Workers& workers_;
  std::optional<std::vector<FoundDevice>> devices_;
};

Reading read_or_advise(const Program& program, const Arguments& arguments, Workers& workers) {
  KernelFileReader reader(workers);
  const auto log_of = [&](const Program& changed) -> std::optional<std::string> {
    try {
      reader.read(changed);
      return std::nullopt;
    } catch (const CaseFailure& failure) {
      return failure.what();
    }
  };
  try {
    return reader.read(program);
  } catch (const CaseFailure& failure) {
    throw InputError(fmt::format("{}: {}\n{}", program.file_name, trim(failure.what()),
                                 advice_on_build(failure.what(), program, arguments, log_of)));
  }
}

std::string build_options_from(const Arguments& arguments) {
  std::string options = arguments.value("options").value_or("");
  for (const std::string& folder : arguments.include_folders) {
    std::error_code ignored;
    if (!fs::is_directory(folder, ignored)) throw InputError("-I: there is no folder " + folder);
    // Only the way from the kernel counts, since that is all that the compiler gets.
    const fs::path from = fs::absolute(arguments.operands.back()).parent_path();
    const std::string way = fs::relative(folder, from);
    if (way.find(' ') != std::string::npos) {
      throw InputError(
          fmt::format("-I: the way from the kernel to the folder, \"{}\", holds a space, "
                      "which some drivers cannot take; rename or move the folder",
                      way));
    }
    options += " -I" + way;
  }
  return std::string(trim(options));
}

std::vector<std::string> names_of(const std::vector<KernelReading>& kernels) {
  std::vector<std::string> names;
  names.reserve(kernels.size());
  for (const KernelReading& kernel : kernels) names.push_back(kernel.signature.kernel);
  return names;
}

std::vector<KernelReading> named_kernels(const std::vector<KernelReading>& all,
                                         const std::string& list) {
  const auto names = names_of(all);
  std::vector<KernelReading> chosen;
  for (const std::string& name : split(list, ',')) {
    auto found = std::ranges::find(names, name);
    if (found == names.end()) found = std::ranges::find(names, lower_case(name), lower_case);
    if (found == names.end())
      throw InputError(
          fmt::format("--kernel: the file has no kernel \"{}\"{}", name, suggestion(name, names)));
    chosen.push_back(all[found - names.begin()]);
    if (const auto reason = why_not_launchable(chosen.back().signature)) throw InputError(*reason);
  }
  return chosen;
}

std::vector<KernelReading> default_kernels(std::vector<KernelReading> all, const Program& program) {
  std::vector<std::string> reasons;
  std::erase_if(all, [&](const KernelReading& kernel) {
    const auto reason = why_not_launchable(kernel.signature);
    if (reason) reasons.push_back(*reason);
    return reason.has_value();
  });
  // The files that are joined in front may have kernels too, but the last is the one that is meant.
  const auto words = words_in(program.source);
  std::stable_partition(all.begin(), all.end(), [&](const KernelReading& kernel) {
    return words.contains(kernel.signature.kernel);
  });
  if (!all.empty()) return first_chain(all);
  throw InputError(program.file_name + ": " +
                   (reasons.empty() ? "the file has no __kernel function" : join(reasons, "; ")));
}

DraftedJob draft_or_estimate(DraftRequest request, Workers& workers) {
  try {
    if (request.untried_because.empty()) return workers.draft(request);
  } catch (const CaseFailure& failure) {
    request.untried_because =
        fmt::format("The simulator could not try it: it {}.",
                    failure.status == Status::timed_out ? "took too long" : "crashed");
  }
  return draft_job(request, {});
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

/// Beside the kernel. Under --kernel, a second draft of one file is named after its kernels.
fs::path job_path_for(const Arguments& arguments, const std::vector<KernelReading>& kernels) {
  fs::path path = fs::path(arguments.operands.back()).replace_extension(".toml");
  std::error_code ignored;
  if (arguments.has("kernel") && fs::exists(path, ignored))
    path.replace_filename(path.stem().string() + "-" + join(names_of(kernels), "-") + ".toml");
  return path;
}

std::string summary_of(const DraftedJob& drafted, const std::string& path,
                       const std::vector<std::string>& launched,
                       const std::vector<std::string>& others, const Arguments& arguments) {
  std::string text = fmt::format("Wrote {}, which launches {}.\n", path, join(launched, ", then "));
  const auto add_list = [&](const std::string& heading, const std::vector<std::string>& items) {
    if (!items.empty()) text += heading + "\n  " + join(items, "\n  ") + "\n";
  };
  add_list("This is not settled:", drafted.problems);
  add_list("These are guesses. Check each in the file, and then delete it from `guesses`:",
           drafted.guesses);
  if (!others.empty()) {
    constexpr std::size_t most_named = 20;
    auto named = others;
    named.resize(std::min(most_named, others.size()));
    if (others.size() > most_named)
      named.push_back(fmt::format("and {} more", others.size() - most_named));
    text += fmt::format("The file also has {}. To draft another job, run: {}\n", join(named),
                        init_command_with(arguments, "kernel", others.front()));
  }
  return printable_lines(text + "To measure it, run: clcompare " + as_shell_word(path) + "\n");
}

int run_init(const Arguments& arguments) {
  if (arguments.operands.empty())
    throw InputError("init needs a kernel file, as in: clcompare init my.cl");
  Program program = load_kernel_files(arguments.operands, arguments.value("define").value_or(""));
  program.options = build_options_from(arguments);
  const auto named = arguments.value("kernel");
  std::error_code ignored;
  if (!named && fs::exists(job_path_for(arguments, {}), ignored))
    throw exists_already(job_path_for(arguments, {}));

  turn_interrupts_into_exceptions();
  Workers workers(timeout_from(arguments));
  const auto [all, lack] = read_or_advise(program, arguments, workers);
  DraftRequest request{program, named ? named_kernels(all, *named) : default_kernels(all, program),
                       lack};
  DraftedJob drafted = draft_or_estimate(request, workers);
  if (!named && lack.empty() && request.kernels.size() > 1 && !drafted.problems.empty()) {
    request.kernels.resize(1);
    drafted = draft_or_estimate(request, workers);
  }

  const fs::path job_path = job_path_for(arguments, request.kernels);
  write_new_file(job_path, drafted.text);
  const auto launched = names_of(request.kernels);
  auto others = names_of(all);
  std::erase_if(others,
                [&](const std::string& name) { return std::ranges::count(launched, name) > 0; });
  print_result(summary_of(drafted, job_path, launched, others, arguments));
  return 0;
}

}  // namespace

Command init_command() {
  return {
      .name = "init",
      .operands = "[EARLIER.cl]... KERNEL.cl",
      .summary =
          "Drafts a job file from a kernel's code. It is tried in the simulator and written "
          "beside the kernel, never over another file. Several files are joined in order.",
      .options =
          {{"kernel", "LIST",
            "launch these kernels, in this order; by default the first, and those that it feeds"},
           {"define", "MACROS", "macros that the kernel needs: TILE=16,REAL=float"},
           {include_option, "DIR", "a folder that holds headers; it may be given more than once"},
           {"options", "TEXT", "more build options, such as -cl-fast-relaxed-math"},
           {"timeout", "SECONDS", "deadline for a build or a trial"}},
      .examples = {"clcompare init my.cl", "clcompare init blur.cl --define RADIUS=3",
                   "clcompare init types.cl forces.cl",
                   "clcompare init kernels/solver.cl -I include --kernel relax"},
      .run = run_init};
}

}  // namespace clcompare
