#include <algorithm>
#include <charconv>

#include <fmt/core.h>

#include "clcompare/core/files.hpp"
#include "clcompare/plan/inspect.hpp"
#include "cli/measuring.hpp"
#include "cli/outputs.hpp"

namespace clcompare {
namespace {

constexpr double default_timeout_s = 60;
constexpr int largest_count = 100;

/// Runs a parser, and puts the option's name before its complaint.
template <typename Parse>
auto parse_option(const Arguments& arguments, const std::string& name, Parse parse) {
  try {
    return parse(arguments.options.at(name));
  } catch (const InputError& error) {
    throw InputError(fmt::format("--{}: {}", name, error.what()));
  }
}

std::optional<std::int64_t> whole_number(const std::string& text, std::int64_t most) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const bool is_valid =
      error == std::errc() && end == text.data() + text.size() && number >= 1 && number <= most;
  return is_valid ? std::optional(number) : std::nullopt;
}

std::vector<std::int64_t> parse_local(const std::string& text) {
  std::vector<std::int64_t> extents;
  for (const auto& part : split(lower_case(text), 'x')) {
    const auto extent = whole_number(part, INT32_MAX);
    if (!extent || extents.size() == 3) {
      throw InputError(fmt::format(
          "\"{}\" is no work-group size: give one to three positive numbers, as in 64 or 16x16",
          text));
    }
    extents.push_back(*extent);
  }
  return extents;
}

int parse_count(const std::string& text) {
  const auto count = whole_number(text, largest_count);
  if (!count)
    throw InputError(fmt::format("\"{}\" is not a number from 1 to {}", text, largest_count));
  return static_cast<int>(*count);
}

std::vector<std::string> parse_list(const std::string& text) {
  std::vector<std::string> items;
  for (const auto& item : split(text, ',')) {
    if (!item.empty() && std::ranges::count(items, lower_case(item)) == 0)
      items.push_back(lower_case(item));
  }
  if (items.empty()) throw InputError("the list is empty");
  return items;
}

std::vector<Precision> parse_precisions(const std::string& text) {
  if (lower_case(text) == "both") return {Precision::f32, Precision::f64};
  std::vector<Precision> precisions;
  for (const auto& item : parse_list(text))
    precisions.push_back(parse_enum<Precision>(item, "precision"));
  return precisions;
}

std::vector<Transfer> parse_transfers(const std::string& text) {
  const auto names = spellings(Transfer{});
  const std::vector<std::string> modes(names.begin(), names.end() - 1);  // `none` is native's own
  std::vector<Transfer> transfers;
  for (const auto& item : parse_list(text)) {
    if (std::ranges::count(modes, item) == 0)
      throw InputError(fmt::format("unknown mode \"{}\"{}", item, suggestion(item, modes)));
    transfers.push_back(parse_enum<Transfer>(item, "mode"));
  }
  return transfers;
}

std::filesystem::path make_save_folder(const std::string& text) {
  create_folders(text);
  auto folder = std::filesystem::absolute(text);
  require_writable(folder / "outputs.npy");
  return folder;
}

std::vector<Job> load_jobs(const std::vector<std::string>& names) {
  std::vector<Job> jobs;
  for (const auto& name : names) {
    auto job = load_job(name);
    if (std::ranges::count(jobs, job.locator, &Job::locator) == 0) jobs.push_back(std::move(job));
  }
  return jobs;
}

}  // namespace

std::vector<Option> measuring_options() {
  std::vector<Option> options{
      {"device", "LIST",
       "all (the default), cpu, gpu, accelerator, native, an id from `devices`, or part of a name"},
      {"size", "SIZES",
       "n: 4096, 1e6, 16M, 16Mi, a comma list, or a range such as 1k..16M; by default each "
       "workload's own sweep"},
      {"variant", "LIST", "tuned (the default), naive, or another that `workloads` lists"},
      {"precision", "LIST", "f32, f64 or both; by default the workload's own"},
      {"transfer", "LIST",
       "pinned, pageable, mapped or overlapped (default: pinned, and maps too if they are free)"},
      {"local", "SIZE", "force a work-group size, such as 1 or 16x16"},
      {"baseline", "DEVICE", "the device that others are compared with; by default native"},
      {"quick", "", "a short run: fewer sizes and samples"},
      {"no-roofs", "", "skip the roof probes"},
      {"no-tune", "", "take each first candidate"},
      {"rounds", "N",
       "measure each case in N fresh processes; by default 3, and 1 in a sweep or with --quick"},
      {"timeout", "SECONDS",
       fmt::format("deadline for one build or one run; by default {}", default_timeout_s)},
      {"parallel-builds", "N",
       "compile up to N built-in kernels at once; by default about one a core, up to 12"},
      {"detail", "", "show every size and every tuning candidate"},
      {"save-outputs", "DIR", "write DIR/<device id>/<buffer>.npy, from the last size that ran"},
  };
  for (const auto& option : format_options({"json", "csv", "markdown", "html"}))
    options.push_back(option);
  return options;
}

Option measuring_option(const std::string& name) {
  const auto options = measuring_options();
  return *std::ranges::find(options, name, &Option::name);
}

Option kernel_option() { return {"kernel", "LIST", "look inside only these kernels"}; }

std::vector<std::filesystem::path> inputs_of(const Arguments& arguments,
                                             const std::vector<Job>& jobs) {
  std::vector<std::filesystem::path> inputs;
  for (const Job& job : jobs) std::ranges::copy(files_read_by(job), std::back_inserter(inputs));
  if (const auto path = arguments.value("from")) inputs.emplace_back(*path);
  return inputs;
}

RunPlan settings_from(const Arguments& arguments) {
  RunPlan plan{.whole_suite = arguments.operands.empty(),
               .quick = arguments.has("quick"),
               .roofs = !arguments.has("no-roofs"),
               .tune = !arguments.has("no-tune")};
  const auto read = [&](const std::string& name, auto& field, auto parse) {
    if (arguments.has(name)) field = parse_option(arguments, name, parse);
  };
  read("size", plan.sizes, parse_size_request);
  read("variant", plan.variants, parse_list);
  read("precision", plan.precisions, parse_precisions);
  read("transfer", plan.transfers, parse_transfers);
  read("local", plan.local, parse_local);
  read("kernel", plan.kernels, parse_list);
  read("rounds", plan.rounds, parse_count);
  return plan;
}

RunPlan plan_from(const Arguments& arguments) {
  RunPlan plan = settings_from(arguments);
  plan.jobs = load_jobs(plan.whole_suite ? built_in_workloads() : arguments.operands);
  plan.tries_maps = !arguments.has("transfer");
  check_plan(plan);
  check_kernel_names(plan);
  if (arguments.has("save-outputs"))
    plan.save_folder = parse_option(arguments, "save-outputs", make_save_folder);
  return plan;
}

std::vector<std::string> device_terms_from(const Arguments& arguments) {
  return arguments.has("device") ? parse_option(arguments, "device", parse_list)
                                 : std::vector<std::string>{"all"};
}

int parallel_builds_from(const Arguments& arguments) {
  return arguments.has("parallel-builds") ? parse_option(arguments, "parallel-builds", parse_count)
                                          : default_parallel_builds();
}

double timeout_from(const Arguments& arguments) {
  if (!arguments.has("timeout")) return default_timeout_s;
  return parse_option(arguments, "timeout", [](const std::string& text) {
    const double timeout_s = parse_quantity(text, "s");
    if (timeout_s <= 0) throw InputError("give a number of seconds above 0");
    return timeout_s;
  });
}

}  // namespace clcompare
