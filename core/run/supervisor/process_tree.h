#pragma once

#include "collector/spool/secrets.h"

#include <string>
#include <vector>

// What /proc says about other processes.
namespace wg {

struct RunningProcess {
    int pid = 0;
    int parent = 0;
    int group = 0;
};

/// Parents come before their children. Those that have ended are left out.
std::vector<RunningProcess> descendantsOf(int ancestor);

/// "python3 train.py (pid 412)".
std::string describeProcess(int pid, const spool::SecretMask& mask);

bool runsAsRoot(int pid);

/// The lines of its memory map, each of which ends with the path of a file. Empty if they may not be read.
std::string memoryMapOf(int pid);

} // namespace wg
