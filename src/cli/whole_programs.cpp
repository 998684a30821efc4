#include "cli/whole_programs.hpp"

#include <algorithm>
#include <cctype>

#include <fmt/core.h>

#include "clcompare/core/sizes.hpp"
#include "clcompare/diagnosis/findings.hpp"
#include "clcompare/programs/comparison.hpp"
#include "cli/measuring.hpp"
#include "cli/progress.hpp"
#include "cli/tracing.hpp"

namespace clcompare {
namespace {

constexpr double default_program_budget_s = 30;
constexpr double quick_program_budget_s = 5;

std::optional<double> figure_from(const Arguments& arguments, const std::string& name,
                                  const char* unit) {
  if (!arguments.has(name)) return std::nullopt;
  try {
    const double figure = parse_quantity(arguments.options.at(name), unit);
    if (!(figure >= 0 && figure < 1e15)) throw InputError("give a number from 0 to 1e15");
    return figure;
  } catch (const InputError& error) {
    throw InputError(fmt::format("--{}: {}", name, error.what()));
  }
}

void require_only(const Arguments& arguments, std::vector<Option> allowed) {
  for (const char* name : {"quick", "timeout", "detail"}) allowed.push_back({name});
  require_options_of_program(arguments, allowed);
}

ProgramPlan program_plan_from(const Arguments& arguments) {
  ProgramPlan plan{.tolerance = tolerance_from(arguments),
                   .budget_s = figure_from(arguments, "time", "s")
                                   .value_or(arguments.has("quick") ? quick_program_budget_s
                                                                    : default_program_budget_s)};
  if (arguments.has("timeout")) plan.timeout_s = timeout_from(arguments);
  return plan;
}

std::map<std::string, std::filesystem::path> replacements_from(const std::string& list) {
  std::map<std::string, std::filesystem::path> files;
  for (const std::string& entry : split(list, ',')) {
    const std::string name = entry.substr(0, entry.find('='));
    const bool is_name = std::ranges::all_of(
        name, [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; });
    if (name.empty() || !is_name || name.size() + 1 >= entry.size())
      throw InputError("--replace needs KERNEL=FILE.cl, as in `--replace blur=new.cl`");
    if (!files.emplace(name, entry.substr(name.size() + 1)).second)
      throw InputError("--replace names the kernel " + name + " twice");
  }
  return files;
}

/// A result holds no command of a program.
Tool tool_without_commands(const Arguments& arguments) {
  Arguments storable = arguments;
  for (std::size_t i = 0; i < arguments.whole.size(); ++i) {
    for (const std::string option : {"--run", "--replace"}) {
      const bool is_joined = arguments.whole[i].starts_with(option + "=");
      if (!is_joined && (i == 0 || arguments.whole[i - 1] != option)) continue;
      storable.whole[i] =
          (is_joined ? option + "=" : "") + (option == "--run" ? "COMMAND" : "KERNEL=FILE.cl");
    }
  }
  Tool tool = describe_tool(storable);
  tool.typed_line = describe_tool(arguments).typed_line;
  return tool;
}

int exit_code_of_programs(const Result& result) {
  const auto& traces = result.traces;
  if (!result.complete) return 130;
  if (std::ranges::all_of(traces, [](const ProgramTrace& trace) {
        return trace.calls.empty() && trace.status != ProgramStatus::failed;
      }))
    return 3;
  const auto is_bad = [](const ProgramTrace& trace) {
    return trace.status != ProgramStatus::ok || trace.check == OutputCheck::differs ||
           trace.check_cause == CheckCause::varies;
  };
  return std::ranges::any_of(traces, is_bad) ? 1 : 0;
}

/// `program` holds the words whose files no report may replace.
int run_program_plan(ProgramPlan plan, const Arguments& arguments,
                     const std::vector<std::string>& program, Workers& workers, Result result) {
  Arguments with_program = arguments;
  with_program.program = program;
  const Destinations destinations = checked_destinations(with_program);
  plan.prints_to_standard_error =
      std::ranges::any_of(destinations, [](const auto& entry) { return entry.second == "-"; });
  result.tool = tool_without_commands(arguments);
  describe_machine(result);
  std::optional<ProgressBar> bar;
  plan.print_notice = [&](const std::string& text) {
    bar.reset();
    print_notice(text);
  };
  plan.show_progress = [&](double share_done, const std::string& activity) {
    (bar ? *bar : bar.emplace()).show(share_done, activity);
  };
  print_notice(fmt::format(
      "the program is run several times {}: to check its results, and then in turns until the "
      "answer is clear or the limit of {:g} s is reached. Its output is shown once",
      plan.is_of_versions ? "in each version" : "on each device", plan.budget_s));
  compare_programs(plan, workers, result);
  bar.reset();
  draw_conclusions(result);
  deliver(destinations, {{"", result}}, terminal_style(with_program));
  return exit_code_of_programs(result);
}

}  // namespace

Tolerance tolerance_from(const Arguments& arguments) {
  return {figure_from(arguments, "rtol", ""), figure_from(arguments, "atol", "")};
}

std::vector<Option> whole_program_options() {
  return {{"time", "SECONDS",
           fmt::format("for a program, start no timed runs after that; by default {}, or {} with "
                       "--quick",
                       default_program_budget_s, quick_program_budget_s)},
          {"rtol", "NUMBER", "for a program, the relative tolerance, as under a job's [check]"},
          {"atol", "NUMBER", "for a program, the absolute tolerance"}};
}

std::vector<Option> program_version_options() {
  std::vector<Option> options{
      {run_option, "COMMAND", "a whole program, for `sh -c`; give it twice, the old one first"},
      {"replace", "LIST",
       "KERNEL=FILE.cl: compare the program after -- with itself, with that kernel taken from "
       "the file"}};
  std::ranges::copy(steering_options(), std::back_inserter(options));
  std::ranges::copy(whole_program_options(), std::back_inserter(options));
  return options;
}

void refuse_options_of_programs(const Arguments& arguments, const std::vector<Option>& options) {
  for (const Option& option : options) {
    if (arguments.has(option.name))
      throw InputError("--" + option.name + " applies only to a whole program, and none is given");
  }
}

int compare_devices_on_program(const Arguments& arguments) {
  std::vector<Option> allowed = whole_program_options();
  allowed.push_back({"device"});
  require_only(arguments, allowed);
  ProgramPlan plan = program_plan_from(arguments);
  Workers workers(timeout_from(arguments));
  const Discovery discovery = workers.discover();
  Result result{.kind = ResultKind::program, .warnings = discovery.problems};
  for (const std::string& id :
       select_devices(discovery.devices, device_terms_from(arguments), result.warnings)) {
    if (id != native_id) plan.sides.push_back({id, arguments.program, id});
  }
  if (plan.sides.empty())
    throw InputError("--device: native runs no kernel, so a program needs an OpenCL device");
  return run_program_plan(plan, arguments, arguments.program, workers, result);
}

int compare_program_versions(const Arguments& arguments) {
  require_only(arguments, program_version_options());
  const auto replace = arguments.value("replace");
  const bool has_program = !arguments.program.empty();
  if (replace ? !has_program || !arguments.commands.empty()
              : has_program || arguments.commands.size() != 2) {
    throw InputError(
        "to compare whole programs, give either `--run 'OLD COMMAND' --run 'NEW COMMAND'` or "
        "`--replace KERNEL=FILE.cl -- PROGRAM`");
  }
  ProgramPlan plan = program_plan_from(arguments);
  plan.is_of_versions = true;
  Workers workers(timeout_from(arguments));
  TraceRequest steering;
  read_steering(arguments, workers, steering);
  std::vector<std::string> program = arguments.program;
  for (const char* label : {"old", "new"})
    plan.sides.push_back({label, program, steering.device, steering.told_type});
  if (replace) plan.sides.back().replacements = replacements_from(*replace);
  for (std::size_t i = 0; i < arguments.commands.size(); ++i) {
    if (trim(arguments.commands[i]).empty()) throw InputError("--run needs a command");
    plan.sides[i].words = {"sh", "-c", arguments.commands[i]};
    std::ranges::copy(split(arguments.commands[i], ' '), std::back_inserter(program));
  }
  return run_program_plan(plan, arguments, program, workers, {.kind = ResultKind::compare});
}

}  // namespace clcompare
