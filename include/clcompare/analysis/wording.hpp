#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace clcompare {

std::string format_factor(double factor);  ///< "2.1x", "34x", "13000x"

/// "97%". A share short of the whole never reads "100%", nor one above nothing "0%".
std::string format_share(double share);

/// "1 work-item", "3 work-items"
std::string counted(std::int64_t count, std::string_view noun);

}  // namespace clcompare
