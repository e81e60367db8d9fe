#include "core/run/sample/proc_files.h"

#include "core/base/text.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <filesystem>

namespace wg::sample {
namespace {

/// Not a stream, which would cost more than the kernel does, thousands of times a second.
std::string readProcFile(const std::string& path) {
    std::string text;
    const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (file >= 0) {
        errno = 0;
        std::array<char, 4096> buffer;
        for (ssize_t bytes = 0; (bytes = read(file, buffer.data(), buffer.size())) > 0;) {
            text.append(buffer.data(), static_cast<std::size_t>(bytes));
        }
        close(file);
    }
    return text;
}

/// 0 if there is no such line. One with several numbers has that of the innermost namespace last.
int lastNumberOf(std::string_view status, std::string_view label) {
    const std::size_t start = status.find(label);
    const std::size_t tab = status.rfind('\t', status.find('\n', start + 1));
    return start == std::string_view::npos ? 0 : static_cast<int>(std::strtol(&status[tab], nullptr, 10));
}

} // namespace

std::string readTaskFile(TaskId task, std::string_view name) {
    return readProcFile(fmt::format("/proc/{}/task/{}/{}", task.process, task.thread, name));
}

std::vector<int> threadsOf(int process) {
    namespace fs = std::filesystem;
    std::vector<int> threads;
    std::error_code ignored;
    for (fs::directory_iterator entry(fmt::format("/proc/{}/task", process), ignored);
         entry != fs::directory_iterator(); entry.increment(ignored)) {
        threads.push_back(std::stoi(entry->path().filename()));
    }
    return threads;
}

std::optional<TaskStatus> statusOf(int thread) {
    const std::string text = readTaskFile({thread, thread}, "status");
    const TaskId id{lastNumberOf(text, "\nTgid:"), thread};
    const TaskId ownId{lastNumberOf(text, "\nNStgid:"), lastNumberOf(text, "\nNSpid:")};
    if (id.process == 0) {
        return std::nullopt;
    }
    return TaskStatus{.id = id, .parent = lastNumberOf(text, "\nPPid:"), .ownId = ownId.thread != 0 ? ownId : id};
}

std::optional<Schedule> scheduleOf(TaskId task) {
    const std::vector<std::string> fields = split(readTaskFile(task, "schedstat"), ' ');
    return fields.size() == 3 ? std::optional(Schedule{std::stoll(fields[0]), std::stoll(fields[2])}) : std::nullopt;
}

Whereabouts whereaboutsOf(TaskId task) {
    using State = Whereabouts::State;
    const std::string text = readTaskFile(task, "syscall");
    if (text.empty()) {
        return {errno == EPERM || errno == EACCES ? State::Hidden : State::Gone};
    }
    const std::vector<std::string> fields = split(text, ' ');
    if (fields.size() < 3) {
        return {State::Running};
    }
    const std::uint64_t stackPointer = std::stoull(fields[fields.size() - 2], nullptr, 16);
    // One that has ended, and waits to be reaped, has no stack.
    return {stackPointer == 0 ? State::Gone : State::Waiting, stackPointer, std::stoull(fields.back(), nullptr, 16)};
}

int newestTaskId() {
    return static_cast<int>(std::strtol(split(readProcFile("/proc/loadavg"), ' ').back().c_str(), nullptr, 10));
}

} // namespace wg::sample
