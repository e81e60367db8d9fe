#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace wg {

using Environment = std::map<std::string, std::string>;

/// This process's environment, with `NAME=VALUE` entries applied on top.
Environment environmentWith(const std::vector<std::string>& assignments);

struct Command {
    std::filesystem::path executable;
    /// Starting with the program's own name.
    std::vector<std::string> arguments;
    Environment environment;
    /// Empty for the current one.
    std::filesystem::path directory;
    /// If empty, the program shares our terminal. Otherwise it runs in a session of its own with no input, and its
    /// output goes to this file: a pipe would kill the program if we died.
    std::filesystem::path outputFile;
    /// If not -1, this descriptor is its input and output, and only its errors go to `outputFile`.
    int channel = -1;
    /// Stays in our session even so, to ask for a password on our terminal.
    bool keepsTerminal = false;
    /// If not -1, it stays open in the program.
    int inheritedDescriptor = -1;
};

struct ExitStatus {
    int code = 0;
    /// 0 unless a signal ended it.
    int signal = 0;

    /// As a shell reports it.
    [[nodiscard]] int asShellStatus() const { return signal == 0 ? code : 128 + signal; }
};

/// "SIGSEGV".
std::string signalName(int signal);

/// A running program. It lives on if this object does not.
class ChildProcess {
public:
    /// Throws `Error` if it cannot start.
    explicit ChildProcess(const Command& command);

    [[nodiscard]] int pid() const { return m_pid; }
    /// Empty while it runs.
    std::optional<ExitStatus> poll();
    ExitStatus wait();
    /// Reaches the program's children too, if it has a session of its own.
    void sendSignal(int signal) const;

private:
    /// Whether it has a session of its own, in which children run on though it has ended.
    [[nodiscard]] bool hasSurvivors() const;
    void reap(int options);

    int m_pid = 0;
    bool m_hasOwnSession;
    std::optional<ExitStatus> m_status;
};

/// Becomes another program. Returns only by throwing `Error`.
[[noreturn]] void replaceProcess(const std::filesystem::path& executable, std::vector<std::string> arguments);

} // namespace wg
