// Which device is which, and where the run comes from.

#include <fmt/core.h>

#include "clcompare/core/text.hpp"
#include "report/hardware.hpp"

namespace clcompare::report {
namespace {

std::string describe_settings(const std::map<std::string, std::string>& settings) {
  std::vector<std::string> words;
  words.reserve(settings.size());
  for (const auto& [name, value] : settings) words.push_back(fmt::format("{}={}", name, value));
  return words.empty() ? "" : "It ran with " + join(words, " ") + ".";
}

std::string describe_kept_roofs(const Roofs& roofs) {
  if (roofs.kept_from.empty()) return "";
  return fmt::format("Its roofs were kept from a run on {}. `clcompare roofs` measures them anew.",
                     roofs.kept_from.substr(0, roofs.kept_from.find('T')));
}

}  // namespace

Section machine_section(const Runs& runs) {
  Section section{"machines", runs.size() > 1 ? "Machines" : "Machine"};
  for (const Run* run : runs) {
    const Result& result = run->result;
    Card& card = section.cards.emplace_back(Card{run->label});
    for (const Device& device : result.devices) {
      if (!run->places.contains(device.id)) continue;
      const auto say = [&](const std::string& text, Tone tone, Depth depth) {
        if (!text.empty())
          card.blocks.push_back({Paragraph{text, tone, device_cell(*run, device.id)}, depth});
      };
      say(describe_hardware(device), Tone::plain, Depth::brief);
      say(describe_kept_roofs(device.roofs), Tone::faint, Depth::brief);
      say(describe_settings(device.settings), Tone::faint, Depth::detail);
      if (device.type != DeviceType::native && device.timer == Timer::wall && !result.trace &&
          result.traces.empty())
        say("Its event timer is not trusted, so only the host's clock is used.", Tone::faint,
            Depth::detail);
    }
    add_text(card, describe_origin(result), Tone::faint);
    if (!result.tool.command_line.empty())
      add_text(card, "The command was: " + join(result.tool.command_line, " "), Tone::faint,
               Depth::detail);
    add_text(card, describe_settings(result.machine.environment), Tone::faint, Depth::detail);
  }
  return section;
}

}  // namespace clcompare::report
