#pragma once

#include "layer/state.hpp"

namespace clcompare::layer {

Ranges ranges_of(cl_uint dimensions, const std::size_t* offset, const std::size_t* global,
                 const std::size_t* local);
std::uint64_t work_items_of(const Ranges& ranges);

/// The kind of a launch among `kinds`. A new one is logged, with what `describe` adds to its note.
CommandKind& kind_among(CommandKinds& kinds, std::uint8_t device, const Ranges& ranges,
                        const std::function<void(KindNote&)>& describe);

}  // namespace clcompare::layer
