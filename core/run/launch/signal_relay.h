#pragma once

#include "core/run/launch/supervised_program.h"

#include <map>

namespace wg {

/// Finds out which of the launcher's signals the program has had as well. A terminal or a scheduler signals a whole
/// group or job, and the supervisor is in it; `kill PID` reaches only one of the two.
class SignalRelay {
public:
    struct Verdict {
        int signal = 0;
        bool hasReachedProgram = false;
    };
    struct News {
        /// Just seen for the first time.
        std::vector<int> caught;
        std::vector<Verdict> settled;
    };

    News poll(SupervisedProgram& program);

private:
    using Clock = std::chrono::steady_clock;

    struct Sighting {
        int signal = 0;
        Clock::time_point time;
        bool byLauncher = false;
        bool bySupervisor = false;
        bool isFromProgram = false;
    };

    void collect(SupervisedProgram& program, News& news);
    [[nodiscard]] bool isEcho(const Sighting& sighting) const;

    std::vector<Sighting> m_open;
    /// By signal: when the program last had it without us.
    std::map<int, Clock::time_point> m_lastDelivered;
};

} // namespace wg
