#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "clcompare/core/element_type.hpp"

// Images and samplers. The tables hold OpenCL's own codes, for the parts that lack its headers.

namespace clcompare {

/// How an image stores each channel.
enum class ImageFormat {
  snorm_int8,
  snorm_int16,
  unorm_int8,
  unorm_int16,
  signed_int8,
  signed_int16,
  signed_int32,
  unsigned_int8,
  unsigned_int16,
  unsigned_int32,
  half_float,
  single_float
};
constexpr auto spellings(ImageFormat /*tag*/) {
  return std::array{"snorm_int8",     "snorm_int16",    "unorm_int8",   "unorm_int16",
                    "signed_int8",    "signed_int16",   "signed_int32", "unsigned_int8",
                    "unsigned_int16", "unsigned_int32", "half_float",   "float"};
}

struct ImageFormatFacts {
  std::uint32_t code;
  Scalar stored_as;
};
inline constexpr std::array<ImageFormatFacts, 12> image_formats{{{0x10D0, Scalar::i8},
                                                                 {0x10D1, Scalar::i16},
                                                                 {0x10D2, Scalar::u8},
                                                                 {0x10D3, Scalar::u16},
                                                                 {0x10D7, Scalar::i8},
                                                                 {0x10D8, Scalar::i16},
                                                                 {0x10D9, Scalar::i32},
                                                                 {0x10DA, Scalar::u8},
                                                                 {0x10DB, Scalar::u16},
                                                                 {0x10DC, Scalar::u32},
                                                                 {0x10DD, Scalar::f16},
                                                                 {0x10DE, Scalar::f32}}};
constexpr ImageFormatFacts facts_of(ImageFormat format) {
  return image_formats.at(static_cast<std::size_t>(format));
}

/// Whether a kernel sees the stored integers as floats from 0, or from -1, to 1.
constexpr bool is_normalized(ImageFormat format) { return format <= ImageFormat::unorm_int16; }

enum class ChannelOrder { r, a, rg, ra, rgba, bgra, argb, intensity, luminance };
constexpr auto spellings(ChannelOrder /*tag*/) {
  return std::array{"r", "a", "rg", "ra", "rgba", "bgra", "argb", "intensity", "luminance"};
}

struct ChannelOrderFacts {
  std::uint32_t code;
  int channels;
};
inline constexpr std::array<ChannelOrderFacts, 9> channel_orders{{{0x10B0, 1},
                                                                  {0x10B1, 1},
                                                                  {0x10B2, 2},
                                                                  {0x10B3, 2},
                                                                  {0x10B5, 4},
                                                                  {0x10B6, 4},
                                                                  {0x10B7, 4},
                                                                  {0x10B8, 1},
                                                                  {0x10B9, 1}}};
constexpr ChannelOrderFacts facts_of(ChannelOrder order) {
  return channel_orders.at(static_cast<std::size_t>(order));
}

/// A buffer that kernels see as an image, with one pixel for each element, row after row.
struct ImageShape {
  std::vector<std::int64_t> size;  ///< the width, and any height and depth
  ImageFormat format = ImageFormat::unsigned_int32;
  ChannelOrder order = ChannelOrder::r;
  bool operator==(const ImageShape&) const = default;
};

/// The cl_mem_object_type of an image of one, two and three dimensions.
inline constexpr std::array<std::uint32_t, 3> image_type_codes{0x10F4, 0x10F1, 0x10F2};

/// What a read beyond an image's edge gives. OpenCL's codes are in this order.
enum class Addressing { none, clamp_to_edge, clamp, repeat, mirrored_repeat };
constexpr auto spellings(Addressing /*tag*/) {
  return std::array{"none", "clamp_to_edge", "clamp", "repeat", "mirrored_repeat"};
}

struct SamplerArgument {
  Addressing addressing = Addressing::clamp_to_edge;
  bool is_linear = false;
  bool is_normalized = false;  ///< coordinates run from 0 to 1
  bool operator==(const SamplerArgument&) const = default;
};

}  // namespace clcompare
