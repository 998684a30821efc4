#include "clcompare/core/sizes.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>
#include <optional>

#include <fmt/core.h>

#include "clcompare/core/errors.hpp"
#include "clcompare/core/text.hpp"
#include "clcompare/core/units.hpp"

namespace clcompare {
namespace {

constexpr std::int64_t largest_size = std::numeric_limits<std::int64_t>::max();
constexpr std::size_t most_listed_sizes = 1000;
constexpr std::string_view digit_characters = "0123456789";

/// The factor for k, M, G, T, P or Ki, Mi, Gi, Ti, Pi, in any letter case, or for no prefix.
std::optional<std::int64_t> multiplier(std::string_view prefix) {
  if (prefix.empty()) return 1;
  const auto lowered = lower_case(prefix);
  const auto power = std::string_view("kmgtp").find(lowered.front());
  if (power == std::string_view::npos || (lowered.size() > 1 && lowered.substr(1) != "i")) {
    return std::nullopt;
  }
  std::int64_t factor = 1;
  for (std::size_t i = 0; i <= power; ++i) factor *= lowered.size() > 1 ? kibi : 1000;
  return factor;
}

struct Figure {
  double value = 0;
  std::string_view number;  ///< as typed
  std::string_view suffix;
};

/// Splits "1.5 Mi" at the end of its number. A number too large for a double becomes infinite.
std::optional<Figure> split_figure(std::string_view text) {
  text = trim(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  if (text.find_first_of(".0123456789") != (text.starts_with('-') ? 1 : 0)) return std::nullopt;
  Figure figure;
  const auto read = std::from_chars(text.data(), text.data() + text.size(), figure.value);
  if (read.ec == std::errc::invalid_argument) return std::nullopt;
  figure.number = text.substr(0, read.ptr - text.data());
  figure.suffix = trim(text.substr(figure.number.size()));
  if (read.ec != std::errc{})
    figure.value = std::strtod(std::string(figure.number).c_str(), nullptr);
  return figure;
}

/// Works in decimal digits, since doubles miss both 4.35M and integers beyond 2^53. Gives nothing
/// unless the product is whole and within range. The product must be about 1 to 2^63.
std::optional<std::int64_t> exact_product(std::string_view number, std::int64_t factor) {
  const auto mark = std::min(number.find_first_of("eE"), number.size());
  std::int64_t exponent =
      mark < number.size() ? std::stoll(std::string(number.substr(mark + 1))) : 0;
  std::string digits(number.substr(0, mark));
  if (const auto point = digits.find('.'); point != std::string::npos) {
    digits.erase(point, 1);
    exponent -= static_cast<std::int64_t>(digits.size() - point);
  }
  for (; digits.ends_with('0'); ++exponent) digits.pop_back();
  __extension__ unsigned __int128 product = 0;
  for (const char digit : digits) {
    product = product * 10 + (digit - '0');
    if (product > largest_size) return std::nullopt;
  }
  product *= factor;
  for (; exponent > 0; --exponent) product *= 10;
  for (; exponent < 0 && product % 10 == 0; ++exponent) product /= 10;
  if (exponent < 0 || product > largest_size) return std::nullopt;
  return static_cast<std::int64_t>(product);
}

[[noreturn]] void refuse_size(std::string_view text, const std::string& cause) {
  throw InputError(fmt::format("the size \"{}\" {}", printable(trim(text)), cause));
}

/// Whether the text reads as one number with separators between thousands, as "1,000,000" does.
bool has_digit_groups(std::string_view text, char separator) {
  const auto groups = split(text, separator);
  for (std::size_t i = 0; i < groups.size(); ++i) {
    const auto& group = groups[i];
    if (group.empty() || group.size() > 3 || (i > 0 && group.size() < 3)) return false;
    if (group.find_first_not_of(digit_characters) != std::string::npos) return false;
  }
  return groups.size() > 1;
}

[[noreturn]] void refuse_digit_groups(std::string_view text) {
  std::string digits(text);
  std::erase_if(digits, [](char letter) { return letter < '0' || letter > '9'; });
  const bool has_commas = text.find(',') != std::string_view::npos;
  refuse_size(text, "has separators between its thousands; write " + digits +
                        (has_commas ? " (in a list of sizes, put a space after each comma)" : ""));
}

/// "64,128" and "100,200,400" are lists. But no listed size starts with 0 ("4,096"), lists run up
/// or down ("8,454,144"), and their digits do not spell a power of two ("65,536").
bool is_number_with_commas(std::string_view text) {
  if (trim(text).find(' ') != std::string_view::npos || !has_digit_groups(text, ',')) return false;
  std::vector<int> groups;
  std::uint64_t joined = 0;
  for (const auto& group : split(text, ',')) {
    if (!groups.empty() && group.starts_with('0')) return true;
    groups.push_back(std::stoi(group));
    joined = joined * 1000 + groups.back();
  }
  constexpr std::size_t most_groups = 4;
  const bool is_ordered =
      std::ranges::is_sorted(groups) || std::ranges::is_sorted(groups, std::greater{});
  return groups.size() <= most_groups && (!is_ordered || std::has_single_bit(joined));
}

SizeRequest parse_range(std::string_view text, std::size_t dots) {
  const auto from = trim(text.substr(0, dots));
  const auto to = trim(text.substr(dots + 2));
  if (from.empty() || to.empty() || to.starts_with('.') || to.find("..") != std::string::npos) {
    refuse_size(text, "is not a range, which has two ends, as in 1k..16M");
  }
  const auto first = parse_size(from);
  const auto last = parse_size(to);
  if (first > last) refuse_size(text, fmt::format("runs backwards; write {}..{}", to, from));
  if (first == last) return {{first}, false};
  return {{first, last}, true};
}

std::optional<double> quantity_multiplier(std::string_view prefix, std::string_view unit) {
  if (unit != "s" || prefix.empty()) return multiplier(prefix);
  constexpr std::array<std::pair<std::string_view, double>, 5> fractions{
      {{"m", 1e-3}, {"u", 1e-6}, {"µ", 1e-6}, {"μ", 1e-6}, {"n", 1e-9}}};
  for (const auto& [name, factor] : fractions) {
    if (lower_case(prefix) == name) return factor;
  }
  return std::nullopt;
}

}  // namespace

std::int64_t parse_size(std::string_view text) {
  const auto figure = split_figure(text);
  if (!figure) refuse_size(text, "is not a number; write one such as 4096, 1e6, 16M or 16Mi");
  const auto factor = multiplier(figure->suffix);
  if (!factor) {
    for (const char separator : {',', '_', '\'', ' ', '.'}) {
      if (has_digit_groups(text, separator)) refuse_digit_groups(text);
    }
    const auto prefix = figure->suffix.substr(0, figure->suffix.size() - 1);
    if (lower_case(figure->suffix).ends_with('b') && multiplier(prefix)) {
      refuse_size(text, fmt::format("counts n, not bytes; write {}{}", figure->number, prefix));
    }
    refuse_size(text, fmt::format("ends in \"{}\"; write {}, alone or with k, M, G, Ki, Mi or Gi",
                                  printable(figure->suffix), figure->number));
  }
  const double rough = figure->value * static_cast<double>(*factor);
  if (rough < 0) refuse_size(text, "is negative; the smallest size is 1");
  if (rough < 0.5) refuse_size(text, "is too small; the smallest size is 1");
  if (rough <= 0x1p63) {
    if (const auto size = exact_product(figure->number, *factor)) return *size;
  }
  if (rough >= 0x1p63) {
    refuse_size(text, fmt::format("is too large; the largest size is {}", largest_size));
  }
  refuse_size(text, fmt::format("is not a whole number; the nearest is {}", std::llround(rough)));
}

SizeRequest parse_size_request(std::string_view text) {
  if (const auto dots = text.find(".."); dots != std::string_view::npos) {
    return parse_range(text, dots);
  }
  if (is_number_with_commas(text)) refuse_digit_groups(text);
  const auto parts = split(text, ',');
  if (parts.size() > most_listed_sizes) {
    throw InputError(fmt::format("{} sizes exceed the limit of {}; give a range such as 1k..16M",
                                 parts.size(), most_listed_sizes));
  }
  SizeRequest request;
  for (const auto& part : parts) {
    if (part.empty() && parts.size() > 1) refuse_size(text, "has an empty entry; remove a comma");
    request.sizes.push_back(parse_size(part));
  }
  std::ranges::sort(request.sizes);
  request.sizes.erase(std::unique(request.sizes.begin(), request.sizes.end()), request.sizes.end());
  return request;
}

double parse_quantity(std::string_view text, std::string_view unit) {
  const auto refuse = [&](std::string_view cause) {
    const auto example = unit == "s" ? "16us or 2.5" : fmt::format("2.5G{0} or 2.5e9", unit);
    return InputError(
        fmt::format("\"{}\" {}; write a figure such as {}", printable(trim(text)), cause, example));
  };
  const auto figure = split_figure(text);
  if (!figure) throw refuse("is not a number");
  auto prefix = figure->suffix;
  if (unit.starts_with("FLOP") && lower_case(prefix).ends_with("flops")) {
    prefix.remove_suffix(std::string_view("flops").size());
  } else if (lower_case(prefix).ends_with(lower_case(unit))) {
    prefix.remove_suffix(unit.size());
    // Link speeds are often quoted in bits, so "Gb/s" could mean either. "gb/s" is plain haste.
    const bool may_be_bits = unit.starts_with('B') && figure->suffix[prefix.size()] == 'b';
    if (may_be_bits && prefix != lower_case(prefix)) throw refuse("reads as bits, not bytes");
  }
  const auto factor = quantity_multiplier(prefix, unit);
  if (!factor) throw refuse(fmt::format("is not in {}", unit));
  const double value = figure->value * *factor;
  if (std::signbit(value)) throw refuse("is negative");
  if (!std::isfinite(value)) throw refuse("is too large");
  return value;
}

}  // namespace clcompare
