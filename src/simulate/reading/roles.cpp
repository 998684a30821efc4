#include "simulate/reading/roles.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace clcompare::simulate {
namespace {

Term part_of(const Term& term, bool varying) {
  Term part;
  std::ranges::copy_if(term, std::back_inserter(part),
                       [&](const Symbol& symbol) { return symbol.varies() == varying; });
  return part;
}

bool has_kind(const Term& term, Symbol::Kind kind) {
  return std::ranges::count(term, kind, &Symbol::kind) > 0;
}

bool has_position(const Term& term) {
  return has_kind(term, Symbol::Kind::global_id) || has_kind(term, Symbol::Kind::group_id);
}

bool has_id(const Term& term) {
  return has_position(term) || has_kind(term, Symbol::Kind::local_id);
}

Term settings_in(const Term& term) {
  Term settings = term;
  std::erase_if(settings,
                [](const Symbol& symbol) { return symbol.kind != Symbol::Kind::setting; });
  return settings;
}

/// Gathers the clues to each integer's role. The strongest one stands.
class RoleFinder {
 public:
  RoleFinder(const IntegerClues& clues, KernelReading& reading)
      : clues_(clues), reading_(reading) {}

  void find() {
    for (const auto& [difference, ends_loop] : clues_.comparisons) {
      if (!read_bound_on_ids(difference) && ends_loop) read_bound_on_loop(difference);
    }
    for (const auto& index : clues_.indices) read_index(index);
    for (const auto& [dividend, divisor] : clues_.divisions) {
      if (std::ranges::any_of(dividend, has_id, &Formula::value_type::first))
        give_settings(divisor, Clue::divides_id);
    }
    for (const Formula& start : clues_.loop_starts) give_elements(start, Clue::starts_loop);
    for (const auto& [symbol, finding] : findings_) {
      IntegerUse use = finding.use;
      use.offset_bytes = symbol.offset_bytes;
      use.is_uniform = symbol.kind == Symbol::Kind::setting;
      use.role = role_for(finding.clue, is_margin(symbol));
      reading_.uses[symbol.which].integers.push_back(use);
    }
  }

 private:
  /// The strongest first.
  enum class Clue {
    bounds_ids,
    bounds_fixed_array,
    bounds_window,
    bounds_walk,
    steps_rows,
    bounds_plain_loop,
    divides_id,
    shifts_index,
    starts_loop,
    bounds_own_loop,
    scatters,
    gathers
  };
  struct Finding {
    Clue clue;
    IntegerUse use;
  };

  static IntegerRole role_for(Clue clue, bool is_margin) {
    using enum IntegerRole;
    constexpr std::array roles{range_size, array_length, window,        size,
                               row_step,   loop_count,   divisor,       offset,
                               loop_start, unknown,      scatter_index, index};
    return is_margin ? window : roles.at(static_cast<std::size_t>(clue));
  }

  /// As r is in `x >= r && x < width - r`.
  bool is_margin(const Symbol& symbol) const {
    return findings_.at(symbol).clue == Clue::bounds_ids && beside_ids_.contains(symbol) &&
           !row_steps_.contains(symbol);
  }

  void give(const Symbol& symbol, Clue clue, const IntegerUse& use = {}) {
    Finding& known = findings_.try_emplace(symbol, Finding{clue, use}).first->second;
    const bool is_larger =
        std::pair(use.power, use.factor) > std::pair(known.use.power, known.use.factor);
    if (clue < known.clue || (clue == known.clue && is_larger)) known = {clue, use};
  }

  void give_settings(const Formula& formula, Clue clue, const IntegerUse& use = {}) {
    for (const auto& [term, factor] : formula) {
      if (!part_of(term, true).empty()) continue;
      for (const Symbol& symbol : settings_in(term)) give(symbol, clue, use);
    }
  }

  void give_elements(const Formula& formula, Clue clue) {
    for (const auto& [term, factor] : formula) {
      for (const Symbol& symbol : term) {
        if (symbol.kind == Symbol::Kind::element) give(symbol, clue);
      }
    }
  }

  /// False if it compares no position in the range.
  bool read_bound_on_ids(const Formula& difference) {
    std::set<std::int64_t> dimensions;
    double side_of_ids = 0;
    std::size_t most_settings = 0;
    for (const auto& [term, factor] : difference) {
      if (!has_position(term)) continue;
      dimensions.insert(part_of(term, true).back().which);
      most_settings = std::max(most_settings, settings_in(term).size());
      side_of_ids = factor;
    }
    if (dimensions.empty()) return false;
    for (const auto& [term, factor] : difference) {
      if (!part_of(term, true).empty()) continue;
      const Term settings = settings_in(term);
      if (factor * side_of_ids > 0) {
        beside_ids_.insert(settings.begin(), settings.end());
        continue;
      }
      const auto power = static_cast<int>(settings.size() == 1 ? dimensions.size() : 1);
      for (const Symbol& symbol : settings) give(symbol, Clue::bounds_ids, {.power = power});
      const auto dimension = static_cast<std::size_t>(*dimensions.begin());
      if (settings.size() > 1 && most_settings == 0 && reading_.range_powers.size() == 1 &&
          dimension == 0)
        reading_.range_powers[0] = static_cast<int>(settings.size());
    }
    return true;
  }

  /// Whether a loop's variable is in no index, goes through a work-item's neighbours, or walks far.
  Clue use_of_iteration(const Symbol& iteration) const {
    Clue clue = Clue::bounds_plain_loop;
    for (const auto& index : clues_.indices) {
      for (const auto& [term, factor] : index.formula) {
        if (std::ranges::count(term, iteration) == 0) continue;
        clue = std::min(clue, Clue::bounds_walk);
        for (const auto& [other, other_factor] : index.formula) {
          if (has_kind(other, Symbol::Kind::global_id) && other_factor == std::abs(factor) &&
              part_of(other, false) == part_of(term, false))
            return Clue::bounds_window;
        }
      }
    }
    return clue;
  }

  void read_bound_on_loop(const Formula& difference) {
    for (const auto& [term, factor] : difference) {
      const Term varying = part_of(term, true);
      if (varying.size() != 1 || varying[0].kind != Symbol::Kind::iteration) continue;
      give_settings(difference, use_of_iteration(varying[0]));
      if (const auto array = clues_.array_lengths.find(varying[0]);
          array != clues_.array_lengths.end())
        give_settings(difference, Clue::bounds_fixed_array, {.factor = array->second, .power = 0});
      give_elements(difference, Clue::bounds_own_loop);
    }
  }

  /// A step must pass over all that the inner parts of its index reach.
  std::optional<IntegerUse> step_within(const Formula& index, const Term& own, double own_factor) {
    const auto rank_of = [](const Term& term) {
      const Symbol last = part_of(term, true).back();
      return std::pair(settings_in(term).size(), has_id(term) ? last.which : 0);
    };
    std::set<Term> inner_steps;
    double id_factor = 0;
    double any_factor = 0;
    for (const auto& [term, factor] : index) {
      if (part_of(term, true).empty() || settings_in(term) == settings_in(own) ||
          rank_of(term) >= rank_of(own))
        continue;
      inner_steps.insert(settings_in(term));
      if (!settings_in(term).empty()) continue;
      any_factor = std::max(any_factor, std::abs(factor));
      if (has_id(term) && !has_kind(term, Symbol::Kind::group_id)) id_factor = std::abs(factor);
    }
    if (inner_steps.empty()) return std::nullopt;
    const double factor = (id_factor > 0 ? id_factor : any_factor) / std::abs(own_factor);
    const auto power = std::ssize(inner_steps) + 1 - std::ssize(settings_in(own));
    return IntegerUse{.factor = std::llround(std::clamp(std::ceil(factor), 1.0, 1024.0)),
                      .power = static_cast<int>(std::clamp<std::ptrdiff_t>(power, 1, 2))};
  }

  void read_index(const IntegerClues::Index& index) {
    give_settings(index.formula, Clue::shifts_index);
    give_elements(index.formula, index.is_written ? Clue::scatters : Clue::gathers);
    for (const auto& [term, factor] : index.formula) {
      if (part_of(term, true).empty()) continue;
      if (const auto step = step_within(index.formula, term, factor)) {
        for (const Symbol& symbol : settings_in(term)) {
          row_steps_.insert(symbol);
          give(symbol, Clue::steps_rows, *step);
        }
      }
      read_group_size(index.formula, term, factor);
    }
  }

  /// As in `get_group_id(0) * 64 + get_local_id(0)`.
  void read_group_size(const Formula& index, Term term, double factor) {
    Symbol& last = term.back();
    if (last.kind != Symbol::Kind::group_id || last.which >= std::ssize(reading_.group_hint))
      return;
    last.kind = Symbol::Kind::local_id;
    const auto local = index.find(term);
    if (local == index.end() || factor / local->second < 2 || factor / local->second > 1024) return;
    reading_.group_hint[last.which] = std::llround(factor / local->second);
  }

  const IntegerClues& clues_;
  KernelReading& reading_;
  std::map<Symbol, Finding> findings_;
  std::set<Symbol> beside_ids_;  ///< on the ids' side of a comparison
  std::set<Symbol> row_steps_;
};

}  // namespace

void find_roles(const IntegerClues& clues, KernelReading& reading) {
  reading.group_hint.resize(reading.range_powers.size());
  RoleFinder(clues, reading).find();
}

int power_of_index(const Formula& index) {
  std::size_t power = 0;
  for (const auto& [term, factor] : index) {
    if (!part_of(term, true).empty()) power = std::max(power, part_of(term, false).size() + 1);
  }
  return static_cast<int>(std::min<std::size_t>(power, 3));
}

}  // namespace clcompare::simulate
