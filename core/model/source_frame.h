#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

namespace wg {

/// These numbers are stored in sessions.
enum class Language : std::uint8_t { Native = 0, Python = 1 };
inline constexpr auto kLanguages = std::to_array<std::string_view>({"native", "python"});

/// One level of a call stack. What is unknown is empty, or 0.
struct SourceFrame {
    std::string function;
    std::string file;
    std::int64_t line = 0;
    /// The program or library.
    std::string module;
    Language language = Language::Native;

    /// "solver.cu:42", or else the module's name.
    [[nodiscard]] std::string place() const {
        const std::string& path = file.empty() ? module : file;
        return path.substr(path.rfind('/') + 1) + (line > 0 && !file.empty() ? ':' + std::to_string(line) : "");
    }
    /// The function, or else "[libcuda.so.1]".
    [[nodiscard]] std::string label() const {
        if (!function.empty()) {
            return function;
        }
        return module.starts_with('[') ? module : '[' + std::string(library()) + ']';
    }
    [[nodiscard]] std::optional<std::int64_t> lineIfKnown() const {
        return line > 0 ? std::optional(line) : std::nullopt;
    }
    /// The module without its folder.
    [[nodiscard]] std::string_view library() const { return std::string_view(module).substr(module.rfind('/') + 1); }
    bool operator==(const SourceFrame&) const = default;
};

} // namespace wg
