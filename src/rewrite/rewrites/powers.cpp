// Writes pow as products and roots where its exponent allows, and else by squaring or logarithms.

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "rewrite/kernel.hpp"
#include "rewrite/replacements.hpp"
#include "rewrite/rounding.hpp"
#include "rewrite/tokens.hpp"

namespace clcompare::rewrite {
namespace {

/// The roundings of a longer product may add up to more than the 16 ulp that pow is allowed.
constexpr double highest_product = 12;

bool is_power(const Node& node) {
  return is_call_of(node, {"pow", "powr", "pown"}) && has_text(node) && node.type.bits >= 32;
}

bool is_product_exponent(double exponent) {
  return exponent != 0 && std::abs(exponent) <= highest_product &&
         (std::fmod(exponent, 0.5) == 0 || exponent == 0.25);
}

/// As pow gets it. For a NaN or an infinity there is none.
std::optional<double> constant_argument(const Node& argument) {
  const auto value = number_of(argument);
  if (!value || !std::isfinite(*value) || !is_pure(argument)) return std::nullopt;
  return is_integer(argument.used_as) ? std::trunc(*value) : value;
}

bool is_exact_base(std::optional<double> base) { return base == 2.0 || base == 10.0; }

Code whole_power(const Code& base, int exponent) {
  if (exponent == 1) return base;
  if (exponent % 2 == 1) return operation(whole_power(base, exponent - 1), "*", base);
  const Code half = whole_power(base, exponent / 2);
  return operation(exponent == 2 ? half : Code{"(" + half.text + ")"}, "*", half);
}

Code power_of(const Code& base, double exponent, const Type& type) {
  const int whole = static_cast<int>(std::abs(exponent));
  Code root = call_of(exponent < 0 ? "rsqrt" : "sqrt", {base});
  if (exponent == 0.25) return call_of("sqrt", {root});
  if (whole == 0) return root;
  Code product = whole_power(base, whole);
  if (whole == exponent) return product;
  if (exponent > 0) return operation(product, "*", root);
  return operation(whole == -exponent ? Code{floating_literal(1, type)} : root, "/", product);
}

/// The new code no longer follows a constant that has a name.
void note_named_constant(Rewrite& rewrite, const Node& constant, double value) {
  const auto is_name = [](std::string_view token) {
    return token.find_first_of("()+-*/") != 0 && !is_number_token(token) &&
           !token.starts_with("float") && !token.starts_with("double");
  };
  if (constant.kind == NodeKind::cast && has_text(constant[0]))
    return note_named_constant(rewrite, constant[0], value);
  if (has_text(constant) && std::ranges::any_of(tokens_in(constant.range), is_name))
    add_condition(rewrite, fmt::format("`{}` stays {:g}.", text_of(constant), value));
}

std::optional<Code> as_product(const Node& call, double exponent, Replacements& replacements) {
  if (!has_text(call[0])) return std::nullopt;
  if (std::abs(exponent) <= 1)
    return power_of(replacements.code_as(call[0], call.type), exponent, call.type);
  const auto base = replacements.repeatable(call[0], call.type);
  const bool is_short = base && std::abs(exponent) <= (base->binding == Binding::primary ? 5 : 2);
  if (is_short) return power_of(*base, exponent, call.type);
  std::string name = fmt::format("power_{}{:g}", exponent < 0 ? "minus_" : "", std::abs(exponent));
  std::ranges::replace(name, '.', '_');
  name = replacements.define(
      {name,
       call.type,
       call.type.name + " value",
       {fmt::format("return {};", power_of({"value"}, exponent, call.type).text)}},
      call);
  if (name.empty()) return std::nullopt;
  return call_of(name, {replacements.code_of(call[0])});
}

/// The exponent before its conversion, if that is an integer. Else null.
const Node* integer_exponent(const Node& call) {
  const Node& exponent =
      call[1].kind == NodeKind::cast && is_floating(call[1].type) ? call[1][0] : call[1];
  const Type& type = exponent.type;
  const bool fits_int = type.bits < 32 || (type.bits == 32 && type.is_signed);
  return is_integer(type) && type.lanes == 1 && fits_int && has_text(exponent) &&
                 call.name != "powr"
             ? &exponent
             : nullptr;
}

/// Whether it replaced the call by something that is as accurate.
bool replace_exactly(const Node& call, Replacements& replacements, Rewrite& rewrite) {
  const auto base = constant_argument(call[0]);
  const auto exponent = constant_argument(call[1]);
  if (base && exponent) return true;  // The compiler computes it.
  // Only some forms are sure to give a whole number where pow has one.
  const Consequence consequence = consequence_of_rounding(call);
  if (base == 10.0 && consequence != Consequence::last_digits) return false;
  if (is_exact_base(base) && has_text(call[1])) {
    replacements.replace(
        call, call_of(base == 2.0 ? "exp2" : "exp10", {replacements.code_as(call[1], call.type)}));
    note_named_constant(rewrite, call[0], *base);
    return true;
  }
  if (const Node* whole = integer_exponent(call);
      whole != nullptr && base == -1.0 && call.type.lanes == 1) {
    replacements.replace(call,
                         {fmt::format("{0} & 1 ? -{1} : {1}",
                                      as_operand(replacements.code_of(*whole), Binding::prefix),
                                      floating_literal(1, call.type)),
                          Binding::conditional});
    note_named_constant(rewrite, call[0], *base);
    return true;
  }
  if (!exponent || !is_product_exponent(*exponent)) return false;
  const bool only_multiplies = *exponent > 0 && std::fmod(*exponent, 1) == 0;
  if (!only_multiplies && consequence == Consequence::address) return false;
  const auto product = as_product(call, *exponent, replacements);
  if (!product) return false;
  replacements.replace(call, *product);
  note_named_constant(rewrite, call[1], *exponent);
  if (call.name == "powr") add_condition(rewrite, "No base of `powr` is negative.");
  if (std::fmod(*exponent, 1) != 0)
    add_condition(rewrite, "No base of a root is minus infinity or minus zero.");
  return true;
}

/// A negative base gives NaN either way, unless the exponent is whole. A base of 0 gives the same,
/// unless the exponent is 0.
void replace_by_logarithm(const Node& call, Replacements& replacements, Rewrite& rewrite) {
  if (!has_text(call[0]) || !has_text(call[1])) return;
  const auto base = constant_argument(call[0]);
  const auto exponent = constant_argument(call[1]);
  if (base && *base <= 0) return;
  if (!base && (!exponent || std::fmod(*exponent, 1) == 0))
    add_condition(rewrite, "Each base of a power is above 0, and it and its exponent are finite.");
  const bool needs_cast = is_floating(call[1].type) && call[1].type.bits != call.type.bits;
  const Code factor =
      needs_cast ? replacements.code_as(call[1], call.type) : replacements.code_of(call[1]);
  if (is_integer(call[1].type) && call[1].type.lanes > 1) return;
  const Code logarithm = call_of("log2", {replacements.code_as(call[0], call.type)});
  replacements.replace(call, call_of("exp2", {operation(factor, "*", logarithm)}));
  rewrite.trades_accuracy = true;
}

/// Its error grows with the exponent, but it takes any base.
void replace_by_squaring(const Node& call, Replacements& replacements, Rewrite& rewrite) {
  const Node* exponent = integer_exponent(call);
  if (exponent == nullptr || !has_text(call[0])) return;
  const std::string type = call.type.name;
  const std::string name =
      replacements.define({"whole_power",
                           call.type,
                           type + " value, int exponent",
                           {type + " result = 1;", "if (exponent < 0) value = 1 / value;",
                            "for (uint rest = abs(exponent); rest > 0; rest >>= 1, value *= value)",
                            "\tif (rest & 1) result *= value;", "return result;"}},
                          call);
  if (name.empty()) return;
  replacements.replace(
      call, call_of(name, {replacements.code_of(call[0]), replacements.code_of(*exponent)}));
  rewrite.trades_accuracy = true;
}

using InexactPower = void (*)(const Node& call, Replacements&, Rewrite&);

/// With an inexact form for the calls that have no exact one, it is empty unless that form was
/// used.
Rewrite with_cheaper_powers(const Kernel& kernel, InexactPower inexact, std::string change) {
  Rewrite rewrite{.change = std::move(change), .cures = {FindingCode::expensive_maths}};
  Replacements replacements(kernel);
  for (const Node* node : innermost_first(kernel)) {
    if (is_power(*node) && !replace_exactly(*node, replacements, rewrite) && inexact != nullptr &&
        may_be_approximated(*node))
      inexact(*node, replacements, rewrite);
  }
  return inexact == nullptr || rewrite.trades_accuracy ? replacements.finish(rewrite) : Rewrite{};
}

}  // namespace

Rewrites powers_rewrites(const Kernel& kernel) {
  return {
      with_cheaper_powers(kernel, nullptr, "with products and roots in place of pow"),
      with_cheaper_powers(kernel, replace_by_squaring, "with repeated squaring in place of pow"),
      with_cheaper_powers(kernel, replace_by_logarithm,
                          "with exp2(y * log2(x)) in place of pow(x, y)")};
}

}  // namespace clcompare::rewrite
