#pragma once

#include <cstdint>
#include <string>

namespace wg {

/// One level of a call stack. What is unknown is empty, or 0.
struct SourceFrame {
    std::string function;
    std::string file;
    std::int64_t line = 0;
    /// The program or library.
    std::string module;

    /// "solver.cu:42", or else the module's name.
    [[nodiscard]] std::string place() const {
        const std::string& path = file.empty() ? module : file;
        return path.substr(path.rfind('/') + 1) + (line > 0 && !file.empty() ? ':' + std::to_string(line) : "");
    }
    bool operator==(const SourceFrame&) const = default;
};

} // namespace wg
