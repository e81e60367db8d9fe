#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// What /proc says about one thread, without disturbing it. A thread that has gone gives nothing.
namespace wg::sample {

/// In the launcher's pid namespace.
struct TaskId {
    int process = 0;
    int thread = 0;
};

/// Empty if it has gone or may not be read, and `errno` then says which.
std::string readTaskFile(TaskId task, std::string_view name);
std::vector<int> threadsOf(int process);

struct TaskStatus {
    TaskId id;
    int parent = 0;
    /// As it sees itself, which differs in a container.
    TaskId ownId;
};
std::optional<TaskStatus> statusOf(int thread);

/// A thread whose counts have not moved is still in the same wait.
struct Schedule {
    std::int64_t cpuNs = 0;
    std::int64_t timeslices = 0;

    bool operator==(const Schedule&) const = default;
};
std::optional<Schedule> scheduleOf(TaskId task);

struct Whereabouts {
    enum class State : std::uint8_t { Gone, Hidden, Running, Waiting };

    State state = State::Gone;
    /// The kernel shows these two only of a thread that waits.
    std::uint64_t stackPointer = 0;
    std::uint64_t programCounter = 0;
};
Whereabouts whereaboutsOf(TaskId task);

/// The id that the kernel gave to a process or thread last, or 0.
int newestTaskId();

} // namespace wg::sample
