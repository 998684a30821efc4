#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace clcompare {

std::string lower_case(std::string_view text);
std::string_view trim(std::string_view text);

/// Splits at each separator and trims the parts. Empty parts are kept.
std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator = ", ");

/// The choice that `word` is most likely a slip for, if any is close.
std::optional<std::string> nearest(std::string_view word, const std::vector<std::string>& choices);

/// The end of an "unknown name" message: ` (did you mean "grid"?)`, else ` (choose from a, b)`.
std::string suggestion(std::string_view word, const std::vector<std::string>& choices);

/// Writes control characters as \xNN, so that users' and drivers' text cannot steer a terminal.
std::string printable(std::string_view text);

/// Like printable, but keeps line breaks and tabs: for logs and messages.
std::string printable_lines(std::string_view text);

/// In characters, once made printable.
int width_of(std::string_view text);

/// Makes a text printable, and breaks it at spaces into lines of at most `width` characters. A word
/// is broken only if it is longer than a line.
std::vector<std::string> wrap(std::string_view text, int width);

/// Quotes a word where a shell would not take it as it is, for a command that the user may copy.
std::string as_shell_word(const std::string& word);

/// 16 hex digits that identify a text. For cache keys and change detection, not for security.
std::string fingerprint(std::string_view text);

}  // namespace clcompare
