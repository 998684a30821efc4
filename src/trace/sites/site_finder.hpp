#pragma once

#include <map>
#include <tuple>

#include "trace/process_log.hpp"
#include "trace/sites/debug_info.hpp"

namespace clcompare {

/// Where in the user's code a call came from.
struct CallOrigin {
  Site site;
  bool is_users_choice = false;  ///< nothing but a binding lies between that code and the call
  bool is_from_python = false;
};

/// Turns the stacks that the layer noted into sites.
class SiteFinder {
 public:
  /// For a record of Action::site. The answer lasts as long as the finder.
  const CallOrigin& origin_of(const ProcessLog& log, const layer::Record& site);

 private:
  /// One of a stack's frames, or of the functions that were inlined in it.
  struct Frame {
    CodePlace place;
    bool is_users = false;
    bool is_binding = false;
  };

  const std::vector<Frame>& frames_at(const StackEntry& entry);
  std::vector<Frame> frames_of(const ProcessLog& log, const layer::Record& site);

  std::map<std::string, DebugInfo> modules_;
  std::map<std::pair<std::string, std::uint64_t>, std::vector<Frame>> frames_;
  std::map<std::tuple<const ProcessLog*, std::uint8_t, std::uint32_t, std::uint64_t>, CallOrigin>
      origins_;
};

}  // namespace clcompare
