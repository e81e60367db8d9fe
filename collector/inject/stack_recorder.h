#pragma once

#include "collector/inject/spool_writer.h"
#include "collector/spool/python_code.h"

#include <map>
#include <mutex>

namespace wg::collector {

/// Writes where each launch was called from, with Python's frames among the native ones. The native ones are looked up
/// later, outside the program.
class StackRecorder {
public:
    explicit StackRecorder(SpoolFile& file);

    /// Call it on the launching thread.
    void noteLaunch(std::uint32_t correlation);

private:
    /// A return address, or a Python function and its line.
    using Frame = std::pair<std::uintptr_t, std::shared_ptr<const spool::PythonFunction>>;

    /// Needs the mutex.
    std::vector<Frame> framesOf(const auto& native);
    void writeFrame(std::uint32_t stack, const Frame& frame);

    const std::string m_programPath;
    std::mutex m_mutex;
    SpoolWriter m_writer;
    std::map<std::vector<Frame>, std::uint32_t> m_stacks;
    std::optional<spool::PythonCode> m_python;
    spool::ProcessMemory m_memory;
};

} // namespace wg::collector
