#pragma once

#include "core/launch/supervised_program.h"

namespace wg {

/// Finds out which of the launcher's signals the program has had as well. A terminal or a scheduler signals a whole
/// group or job, and the supervisor is in it; `kill PID` reaches only one of the two.
class SignalRelay {
public:
    struct Verdict {
        int signal = 0;
        bool hasReachedGroup = false;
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
    };

    void collect(SupervisedProgram& program, News& news);

    std::vector<Sighting> m_open;
};

} // namespace wg
