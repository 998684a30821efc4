#include "clcompare/result/file.hpp"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "clcompare/core/files.hpp"
#include "clcompare/core/units.hpp"
#include "clcompare/result/json.hpp"
#include "clcompare/result/roof_kinds.hpp"
#include "result/older_files.hpp"

namespace clcompare {
namespace {

constexpr std::int64_t largest_file_bytes = 256 * mebi;
constexpr int deepest_nesting = 32;  // a result itself nests 7 deep

InputError not_ours(std::string_view sign) {
  return InputError(
      fmt::format("not a clcompare result: {}. `clcompare --json FILE` writes one", sign));
}

/// Checked before parsing, where each open bracket would cost memory.
void require_shallow(std::string_view text) {
  int depth = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    if (letter == '"') in_string = !in_string;
    if (letter == '\\') ++i;
    if (in_string) continue;
    if (letter == ']' || letter == '}') --depth;
    if ((letter == '[' || letter == '{') && ++depth > deepest_nesting) {
      throw not_ours(fmt::format("it is nested too deep (over {} levels)", deepest_nesting));
    }
  }
}

Json parse_object(std::string_view text) {
  if (trim(text).empty()) throw InputError("the file is empty: truncated, or never written");
  if (!trim(text).starts_with('{')) throw not_ours("it does not hold a JSON object");
  require_shallow(text);
  try {
    return Json::parse(text);
  } catch (const Json::parse_error& error) {
    if (error.byte > text.find_last_not_of(" \t\r\n") + 1) {
      throw InputError("the file is truncated: its JSON breaks off. Copy or measure it again");
    }
    const auto line = 1 + std::ranges::count(text.substr(0, error.byte - 1), '\n');
    throw InputError(fmt::format("not valid JSON at line {}: damaged, or not a result", line));
  } catch (const Json::out_of_range&) {
    throw InputError("not valid JSON: a number in it is too large");
  }
}

void require_our_format(const Json& json) {
  const auto format = json.find("format");
  if (format == json.end() || !format->is_number() || *format < 1) {
    throw not_ours("it has no \"format\" number");
  }
  if (*format > result_format) {
    throw InputError(fmt::format(
        "a newer format ({}) than this clcompare reads ({}). Use a newer clcompare to read it",
        dump(*format), result_format));
  }
  if (!json.contains("cases")) throw not_ours("it has no \"cases\"");
}

void require_true_roofs(const Device& device) {
  const Roofs& roofs = device.roofs;
  std::vector<std::optional<double>> rates;
  for (const RoofKind& kind : roof_kinds()) {
    if (kind.unit != RoofUnit::seconds) rates.push_back(roofs.*kind.field);
  }
  for (const auto& point : roofs.working_sets) rates.emplace_back(point.bytes_per_s);
  if (std::ranges::count(rates, std::optional(0.0)) > 0) {
    throw InputError("device \"" + device.id + "\" has a roof of 0; one not measured is null");
  }
}

/// Checks a case, and restores what a trimmed or edited one may have lost.
void check_and_restore(Case& measured, const std::map<std::string, DeviceType>& types,
                       const std::string& where) {
  const auto type = types.find(measured.key.device);
  if (type == types.end()) {
    throw InputError(fmt::format(R"({} names the device "{}", which "devices" does not list)",
                                 where, measured.key.device));
  }
  if (type->second == DeviceType::native) measured.key.transfer = Transfer::none;
  for (auto* timing : {&measured.to_device, &measured.kernel, &measured.kernel_device,
                       &measured.readback, &measured.total, &measured.mapped_total}) {
    if (measured.status != Status::ok) timing->reset();
    if (!*timing || ((*timing)->low_s > 0 && (*timing)->high_s > 0)) continue;
    (*timing)->low_s = (*timing)->high_s = (*timing)->median_s;
  }
  const auto is_timed = [](const auto& timing) { return timing && timing->median_s > 0; };
  if (!is_timed(measured.mapped_total)) measured.mapped_total.reset();
  if (measured.status == Status::ok && !(is_timed(measured.kernel) && is_timed(measured.total))) {
    throw InputError(fmt::format("{} is ok but has no {} time", where,
                                 is_timed(measured.kernel) ? "total" : "kernel"));
  }
}

void check_and_restore(Result& result) {
  std::map<std::string, DeviceType> types;
  for (auto& device : result.devices) {
    if (!types.emplace(device.id, device.type).second) {
      throw InputError("two devices have the id \"" + device.id + "\"");
    }
    if (device.name.empty()) device.name = device.id;
    require_true_roofs(device);
  }
  if (result.baseline && !types.contains(*result.baseline)) {
    throw InputError("the baseline \"" + *result.baseline + "\" is not among the devices");
  }
  std::set<CaseKey> seen;
  for (auto& measured : result.cases) {
    const auto where = fmt::format("cases[{}]", seen.size());
    check_and_restore(measured, types, where);
    if (!seen.insert(measured.key).second) throw InputError(where + " repeats an earlier case");
  }
  const auto require_listed = [&](const std::string& device, const char* naming) {
    if (types.contains(device)) return;
    throw InputError(
        fmt::format(R"({} names the device "{}", which "devices" does not list)", naming, device));
  };
  for (const auto& comparison : result.comparisons)
    require_listed(comparison.device, "a comparison");
  if (result.trace) {
    for (const Prediction& prediction : result.predictions)
      require_listed(prediction.device, "a prediction");
    for (const std::string& device : result.trace->devices) require_listed(device, "the trace");
    for (const TracedKernel& kernel : result.trace->kernels)
      require_listed(kernel.device, "a traced kernel");
  }
  for (const ProgramTrace& trace : result.traces) {
    if (trace.steering || !trace.device.empty()) require_listed(trace.device, "a trace");
  }
  for (const Inspection& inspection : result.inspections) {
    require_listed(inspection.key.device, "an inspection");
    if (inspection.sample.lanes < 1) throw InputError("an inspection has warps of no lanes");
  }
  for (std::size_t i = 0; i < result.experiments.size(); ++i) {
    check_and_restore(result.experiments[i].outcome, types,
                      fmt::format("experiments[{}].outcome", i));
  }
}

bool has_known_kind(const Json& json) {
  const auto kind = json.find("kind");
  return kind != json.end() && kind->is_string() &&
         OpenEnum<ResultKind>(kind->get<std::string>()).is_known();
}

Result parse_result(std::string_view text) {
  auto json = parse_object(text);
  require_our_format(json);
  // Of a later release's kind, what this one can show is judged as in a file with no kind.
  if (!has_known_kind(json)) json.erase("kind");
  try {
    auto result = json.get<Result>();
    check_and_restore(result);
    if (!json.contains("kind")) upgrade_older_result(result);
    for (JobFile& job : result.jobs) job.typed = job.file;
    return result;
  } catch (const InputError& error) {
    throw InputError(std::string("an inconsistent result: ") + error.what());
  }
}

}  // namespace

Result load_result(const std::filesystem::path& path) {
  const auto text = read_text_file(path, largest_file_bytes);
  try {
    return parse_result(text);
  } catch (const InputError& error) {
    throw InputError(path.string() + ": " + error.what());
  }
}

}  // namespace clcompare
