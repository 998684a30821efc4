#pragma once

#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>
#include <cstring>
#include <functional>
#include <numeric>
#include <random>
#include <string>
#include <vector>

// Typical kernels as plain code. Each is computed twice, in ways that differ only in their
// rounding.

namespace clcompare::computations {

using Floats = std::vector<float>;
using Random = std::mt19937;

constexpr int records = 2048;

struct Computation {
  std::string name;
  std::string type = "float";
  int record_length = 1;  ///< the lanes that it really has, whatever its type says
  Floats before;          ///< if it works in place
  std::size_t launches = 1;
  Floats one_way;
  Floats other_way;
  int empty_lane = -1;  ///< whose values are zero but for rounding

  void add(float one, float other) {
    one_way.push_back(one);
    other_way.push_back(other);
  }
};

inline float uniform(Random& random, float low, float high) {
  return low + (high - low) * static_cast<float>(random() >> 8) * 0x1p-24F;
}

inline float sum_forward(const Floats& terms) {
  return std::accumulate(terms.begin(), terms.end(), 0.0F);
}
inline float sum_backward(const Floats& terms) {
  return std::accumulate(terms.rbegin(), terms.rend(), 0.0F);
}

inline Computation dot_products(Random& random) {
  Computation made{"dot products whose terms cancel"};
  for (int i = 0; i < records; ++i) {
    Floats terms(32);
    for (float& term : terms) term = uniform(random, -1, 1) * uniform(random, -1, 1);
    made.add(sum_forward(terms), sum_backward(terms));
  }
  return made;
}

inline Computation multiply_add(Random& random) {
  Computation made{"a multiply-add, fused or not"};
  for (int i = 0; i < records; ++i) {
    const float a = uniform(random, -1e3F, 1e3F);
    const float b = uniform(random, -1, 1);
    const float c = uniform(random, -1e3F, 1e3F);
    const float product = a * b;
    made.add(product + c, std::fma(a, b, c));
  }
  return made;
}

inline Computation edge_filter(Random& random) {
  Computation made{"an edge filter over a picture with flat parts"};
  Floats picture;
  while (picture.size() < records + 4) {
    const bool is_flat = random() % 3 == 0;
    const float level = uniform(random, 0, 1);
    for (int i = 0; i < 24; ++i) picture.push_back(is_flat ? level : uniform(random, 0, 1));
  }
  constexpr std::array weights{-0.1F, -0.3F, 0.8F, -0.3F, -0.1F};
  for (int i = 0; i < records; ++i) {
    Floats terms(weights.size());
    float fused = 0;
    for (std::size_t k = 0; k < weights.size(); ++k) {
      terms[k] = weights.at(k) * picture[i + k];
      fused = std::fma(weights.at(k), picture[i + k], fused);
    }
    made.add(sum_backward(terms), fused);
  }
  return made;
}

inline Computation bell_curve(Random& random) {
  Computation made{"a bell curve, with its tail flushed to zero or not"};
  const float width = uniform(random, 0.009F, 0.011F);
  for (int i = 0; i < records; ++i) {
    const float x = uniform(random, 0, 1);
    const float other = std::exp2(x * x * (-1.442695F / width));
    made.add(std::exp(-x * x / width), other < FLT_MIN ? 0 : other);
  }
  return made;
}

inline Computation activation(Random& random) {
  Computation made{"an activation whose small values come from 1 + tanh"};
  for (int i = 0; i < records; ++i) {
    const float x = uniform(random, -5, 8);
    made.add(0.5F * x * (1 + std::tanh(x)), x / (1 + std::exp(-2 * x)));
  }
  return made;
}

inline Computation forces(Random& random) {
  Computation made{"forces and a far smaller charge", "float4", 4};
  for (int i = 0; i < records; ++i) {
    for (int axis = 0; axis < 3; ++axis) {
      Floats terms(16);
      for (float& term : terms) term = uniform(random, -1e4F, 1e4F) / uniform(random, 0.2F, 4);
      made.add(sum_forward(terms), sum_backward(terms));
    }
    const float charge = uniform(random, 1e-3F, 2e-3F);
    made.add(charge / 3, charge * (1.0F / 3));
  }
  return made;
}

inline Computation flat_records(Random& random) {
  Computation made = forces(random);
  made.name = "the same in a buffer of plain floats";
  made.type = "float";
  return made;
}

inline Computation mean_and_variance(Random& random) {
  Computation made{"a mean, and a variance that cancels", "float2", 2};
  for (int i = 0; i < records; ++i) {
    Floats values(8);
    Floats squares;
    for (float& value : values) squares.push_back(std::pow(value = uniform(random, 0.9F, 1), 2.0F));
    const float one = sum_forward(values) / 8;
    const float other = sum_backward(values) / 8;
    made.add(one, other);
    made.add(sum_forward(squares) / 8 - one * one, sum_backward(squares) / 8 - other * other);
  }
  return made;
}

inline Computation squared_lengths(Random& random) {
  Computation made{"z times its conjugate, whose imaginary part is rounding", "float2", 2};
  made.empty_lane = 1;
  for (int i = 0; i < records; ++i) {
    const float real = uniform(random, -1, 1);
    const float imaginary = uniform(random, -1, 1);
    const float square = imaginary * imaginary;
    const float product = real * imaginary;
    made.add(std::fma(real, real, square), static_cast<float>(std::pow(real, 2)) + square);
    made.add(std::fma(real, imaginary, -product), 0);
  }
  return made;
}

inline Computation counts(Random& random) {
  Computation made{"large counts, one way by a detour through a fraction"};
  for (int i = 0; i < records; ++i) {
    const float count = std::floor(uniform(random, 2e5F, 2e6F));
    made.add(count, count * 0.1F * 10);
  }
  return made;
}

inline Computation positions_with_ids(Random& random) {
  Computation made{"positions with the bits of an id", "float4", 4};
  for (int id = 1; id <= records; ++id) {
    for (int axis = 0; axis < 3; ++axis) {
      const float x = uniform(random, -9, 9);
      made.add(x / 7, x * (1.0F / 7));
    }
    float bits = 0;
    std::memcpy(&bits, &id, sizeof(bits));
    made.add(bits, bits);
  }
  return made;
}

inline Computation time_steps(Random& random, std::size_t steps) {
  Computation made{"small steps on large positions"};
  made.launches = steps;
  for (int i = 0; i < records; ++i) {
    const float speed = uniform(random, 0.5F, 1) * (i % 3 == 0 ? -1.0F : 1.0F);
    const float step = 0.005F * speed;
    float one = made.before.emplace_back(uniform(random, 1000, 1020));
    float other = one;
    for (std::size_t k = 0; k < steps; ++k) {
      one += step;
      other = std::fma(0.0025F, speed, std::fma(0.0025F, speed, other));
    }
    made.add(one, other);
  }
  return made;
}

inline Computation relaxation(Random& random) {
  Computation made{"a warm rod that is nearly even"};
  for (int i = 0; i < records; ++i) made.before.push_back(uniform(random, 300, 300.01F));
  for (int i = 0; i < records; ++i) {
    Floats terms;
    for (int k = 0; k < 9; ++k) terms.push_back(made.before[(i + k) % records] / 9);
    made.add(sum_forward(terms), sum_backward(terms));
  }
  return made;
}

inline Computation elimination(Random& random) {
  Computation made{"a row operation, which clears one value in four but for rounding", "float4", 4};
  made.empty_lane = 0;
  for (int i = 0; i < records; ++i) {
    const float pivot = uniform(random, 1, 2);
    const float factor = made.before.emplace_back(uniform(random, -1, 1)) / pivot;
    for (int k = 0; k < 4; ++k) {
      const float value =
          k == 0 ? made.before.back() : made.before.emplace_back(uniform(random, -1, 1));
      const float above = k == 0 ? pivot : uniform(random, -1, 1);
      const float product = factor * above;
      made.add(value - product, std::fma(-factor, above, value));
    }
  }
  return made;
}

inline std::vector<Computation> all(unsigned seed) {
  Random random(seed);
  return {dot_products(random),       multiply_add(random),    edge_filter(random),
          bell_curve(random),         activation(random),      forces(random),
          flat_records(random),       squared_lengths(random), counts(random),
          mean_and_variance(random),  time_steps(random, 1),   time_steps(random, 20),
          positions_with_ids(random), relaxation(random),      elimination(random)};
}

}  // namespace clcompare::computations
