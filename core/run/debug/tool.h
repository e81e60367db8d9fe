#pragma once

#include "core/run/doctor/checks.h"

#include <chrono>
#include <memory>

namespace wg::debug {

struct ToolNews {
    /// What the tool said, and what the program printed.
    std::string words;
    std::string output;
    /// The paths that were asked for, with their texts.
    std::vector<std::pair<std::string, std::string>> files;
    /// How the tool ended, once it has.
    std::optional<std::string> ending;
};

/// One of NVIDIA's tools at work on a program, here or on another machine. Both end when this does.
class Tool {
public:
    Tool() = default;
    Tool(const Tool&) = delete;
    virtual ~Tool() = default;

    /// What the user should know before relying on it.
    [[nodiscard]] virtual const std::vector<Check>& cautions() const = 0;
    /// Waits at most this long for something to happen.
    virtual ToolNews poll(std::chrono::milliseconds patience) = 0;
    virtual void say(std::string_view words) = 0;
    /// Ends the program, and lets the tool finish its report.
    virtual void stop() = 0;
    /// Its text comes with later news, empty if it cannot be read.
    virtual void askForFile(const std::string& path) = 0;
};

} // namespace wg::debug
