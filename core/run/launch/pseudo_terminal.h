#pragma once

#include <string>

namespace wg {

/// Something for a program to print to that it takes for a terminal.
class PseudoTerminal {
public:
    /// Throws `Error` if the system has none to give.
    PseudoTerminal();
    PseudoTerminal(const PseudoTerminal&) = delete;
    ~PseudoTerminal();

    [[nodiscard]] const std::string& path() const { return m_path; }
    /// Some of what has been printed, without waiting.
    [[nodiscard]] std::string read() const;

private:
    int m_master;
    std::string m_path;
};

} // namespace wg
