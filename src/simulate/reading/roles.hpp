#pragma once

#include "clcompare/simulate/kernel_reading.hpp"
#include "simulate/reading/formulas.hpp"

namespace clcompare::simulate {

/// The places where a kernel's integers show what they are for.
struct IntegerClues {
  struct Index {
    Formula formula;
    bool is_written = false;  ///< and not atomically
  };
  struct Comparison {
    Formula difference;
    bool ends_loop = false;
  };
  struct Division {
    Formula dividend;
    Formula divisor;
  };
  std::vector<Index> indices;
  std::vector<Comparison> comparisons;
  std::vector<Division> divisions;
  std::vector<Formula> loop_starts;
  std::map<Symbol, std::int64_t> array_lengths;  ///< of the shortest array that a loop goes through
};

/// Sets the integers of each parameter, the powers of the range, and the hint for its groups.
void find_roles(const IntegerClues& clues, KernelReading& reading);

/// The power of n that an index reaches, if each setting in it is n.
int power_of_index(const Formula& index);

}  // namespace clcompare::simulate
