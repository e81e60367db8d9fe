#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace wg {

/// Replaces bytes that are not UTF-8.
std::string validUtf8(std::string_view bytes);
/// One line that a terminal or a label shows as it is: control characters become `\xNN`.
std::string printable(std::string_view text);
/// Ignores the case of ASCII letters.
bool containsIgnoringCase(std::string_view text, std::string_view part);
bool holdsAny(std::string_view text, std::initializer_list<std::string_view> parts);
bool startsWithAny(std::string_view text, std::initializer_list<std::string_view> starts);
std::string capitalised(std::string_view word);
std::string_view trimmed(std::string_view text);
std::string replaced(std::string text, std::string_view from, std::string_view to);
/// Always at least one part.
std::vector<std::string> split(std::string_view text, char separator);
/// The three candidates that the fewest edits turn `word` into.
std::vector<std::string> nearestWords(std::string_view word, const std::vector<std::string>& candidates);
/// Words as one would type them in a shell.
std::string shellWords(const std::vector<std::string>& words);

/// "1.234 ms".
std::string formatDuration(double ns);
inline std::string formatDuration(std::int64_t ns) {
    return formatDuration(static_cast<double>(ns));
}
/// "12.000345678": a time that is not negative, to the nanosecond.
std::string formatSeconds(std::int64_t ns);
/// "1.50 MiB".
std::string formatBytes(std::int64_t bytes);
/// "1,234,567".
std::string formatCount(std::int64_t count);
/// "1 kernel", "2 kernels".
std::string counted(std::int64_t count, std::string_view noun);
/// "12.3%", for a share from 0 to 1.
std::string formatShare(double share);

} // namespace wg
