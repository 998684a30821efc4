#pragma once

#include <map>
#include <string_view>

namespace clcompare {

/// Files compiled into the binary by clcompare_embed (cmake/Embed.cmake): path to contents.
using EmbeddedFiles = std::map<std::string_view, std::string_view>;

}  // namespace clcompare
