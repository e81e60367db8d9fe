#include "core/run/launch/pseudo_terminal.h"

#include "core/base/error.h"
#include "core/base/piped_process.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cstring>

namespace wg {

PseudoTerminal::PseudoTerminal() : m_master(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC)) {
    std::array<char, 64> name{};
    if (m_master < 0 || grantpt(m_master) != 0 || unlockpt(m_master) != 0 ||
        ptsname_r(m_master, name.data(), name.size()) != 0) {
        const int error = errno;
        close(m_master);
        throw Error("Cannot open a terminal for the program's output: {}.", std::strerror(error));
    }
    m_path = name.data();
}

PseudoTerminal::~PseudoTerminal() {
    close(m_master);
}

std::string PseudoTerminal::read() const {
    // It reads as closed between two runs of the program.
    return Channel(m_master, m_master).read({}).value_or("");
}

} // namespace wg
