#include "cli/progress.hpp"

#include <algorithm>
#include <cstdio>

#include <fmt/core.h>

#include "clcompare/core/host.hpp"
#include "clcompare/core/own_process.hpp"
#include "clcompare/core/text.hpp"

namespace clcompare {
namespace {

constexpr const char* wipe_line = "\r\x1b[K";

}  // namespace

ProgressBar::ProgressBar() {
  const auto columns = terminal_columns(stderr);
  if (columns && environment_value("TERM") != "dumb") columns_ = *columns > 0 ? *columns : 80;
}

ProgressBar::~ProgressBar() {
  if (columns_ > 0) std::fputs(wipe_line, stderr);
}

void ProgressBar::show(double share_done, const std::string& activity) const {
  if (columns_ == 0) return;
  constexpr int cells = 20;
  constexpr int figures_columns = 15;
  std::string bar;
  for (int cell = 0; cell < cells; ++cell) bar += cell + 0.5 < share_done * cells ? "█" : "░";
  const auto line = fmt::format("{}{} {:3.0f}% {:4.0f} s  {:.{}}", wipe_line, bar, 100 * share_done,
                                watch_.elapsed_s(), printable(activity),
                                std::max(0, columns_ - cells - figures_columns));
  std::fputs(line.c_str(), stderr);
}

}  // namespace clcompare
