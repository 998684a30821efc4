#pragma once

#include "clcompare/draft/draft.hpp"
#include "clcompare/opencl/backend.hpp"
#include "clcompare/result/json.hpp"
#include "clcompare/rewrite/rewrite.hpp"
#include "clcompare/worker/executor.hpp"

// Parent and worker exchange one JSON object a line. The parent sends {"do": VERB, ...}. The worker
// sends any number of {"step": ...}, then one of {"reply": ...}, {"failure": ...} for a
// CaseFailure, and {"input_error": ...}. Both ends are one binary, so nothing here has a version.

/// A path is any bytes, and JSON text is UTF-8.
template <>
struct nlohmann::adl_serializer<std::filesystem::path> {
  static void to_json(nlohmann::json& json, const std::filesystem::path& path) {
    json = std::vector<char>(path.native().begin(), path.native().end());
  }
  static void from_json(const nlohmann::json& json, std::filesystem::path& path) {
    const auto bytes = json.get<std::vector<char>>();
    path = std::string(bytes.begin(), bytes.end());
  }
};

namespace clcompare {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Choice, variant, candidate, n, precision, overrides, local,
                                   extra_options, passes, seed)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SamplingRule, warm_up_s, tightness, budget_s, patience_s,
                                   ceiling_s, min_samples, converge_samples, max_samples, spacing_s)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Request, job, replaced_source, copy_root, choice, transfer,
                                   purpose, rule, expected_folder, expected_from, save_folder,
                                   tries_maps)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StateRequest, request, dispatch, buffers)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SimulationRequest, state, lanes, budget, lacks_data,
                                   wants_counts, wants_faults, expects_fault)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SmallRunRequest, request, sizes, budget)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PairRule, tightness, least_s, budget_s, ceiling_s, wanted_gain)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PairRequest, a, b, rule, are_valid, must_match, is_only_timed)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PairedTimes, a_s, b_s, wait_s)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PairOutcome, status, reason, largest_difference, a_varies,
                                   weakness, times)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SourcePart, name, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Program, file_name, source, folder, macros, options,
                                   earlier_parts)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Parameter, name, kind, is_const, declared_type, type, size_bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Signature, kernel, parameters, required_local)

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StructDeclaration, name, fields)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(IntegerUse, offset_bytes, is_uniform, role, factor, power)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ParameterUse, is_read, is_written, is_atomic, is_constant,
                                   steers, power, pixel_type, integers, structs)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KernelReading, signature, uses, range_powers, uses_groups,
                                   group_hint, uses_floats, uses_atomics)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DraftRequest, program, kernels, untried_because)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DraftedJob, text, guesses, problems)

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ArgumentFacts, fixed_value, bytes, shares_buffer)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RewriteRequest, program, edited_files, kernel, device_type,
                                   local_memory_bytes, arguments, global, local, wants_only_traits,
                                   checked_kernels)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Edit, file, offset, length, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LaunchChange, swaps_dimensions, elements_per_item)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Rewrite, kind, change, conditions, trades_accuracy, cures, file,
                                   lines, edits, launch, adds_local_memory, rests_on_sizes,
                                   other_kernels, clears_the_way)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KernelTraits, depends_on_groups, is_steered_by_rounding,
                                   names_non_finite_values)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Proposals, rewrites, traits)

/// Edits count bytes, so a source that is not UTF-8 must arrive as it is.
inline Json as_bytes(const Json& value) { return Json::to_cbor(value); }
inline Json from_bytes(const Json& bytes) {
  return Json::from_cbor(bytes.get<std::vector<std::uint8_t>>());
}

namespace opencl {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DriverContents, identity, devices, problems, empty_platforms)
}

}  // namespace clcompare
