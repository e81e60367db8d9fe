#pragma once

#include "core/base/child_process.h"
#include "core/base/files.h"

#include <chrono>

namespace wg {

/// Bytes to and from another process, through descriptors that it does not own.
class Channel {
public:
    Channel(int input, int output) : m_input(input), m_output(output) {}

    /// Waits until all is taken. False if the other side has gone.
    [[nodiscard]] bool write(std::string_view bytes) const;
    /// What has arrived, waiting this long for the first of it. Nothing at all once the other side has gone.
    [[nodiscard]] std::optional<std::string> read(std::chrono::milliseconds patience) const;

private:
    int m_input;
    int m_output;
};

/// A helper that is spoken to over its standard input and output. Unlike a profiled program, it ends with us.
class PipedProcess {
public:
    /// Throws `Error` if it cannot start.
    explicit PipedProcess(Command command);
    PipedProcess(const PipedProcess&) = delete;
    /// Ends its input, and kills it if that does not end it.
    ~PipedProcess();

    [[nodiscard]] Channel channel() const { return {m_socket, m_socket}; }
    /// For one that has closed its output: how it ended, in its own last words if it left any.
    std::string lastWords();

private:
    ExitStatus awaitEnd();

    TempFolder m_folder = TempFolder::inSystemTemp();
    int m_socket = -1;
    std::optional<ChildProcess> m_process;
};

} // namespace wg
