#pragma once

#include "collector/inject/spool_writer.h"

#include <map>
#include <span>
#include <vector>

namespace wg::collector {

/// Notes where each launch was called from. Addresses only: the launcher finds their lines afterwards.
class StackRecorder {
public:
    explicit StackRecorder(SpoolFile& file);

    /// Call it on the thread that launches.
    void noteLaunch(std::uint32_t correlation);

private:
    void writeFrames(std::uint32_t stack, std::span<void* const> returnAddresses);

    const std::string m_programPath;
    std::mutex m_mutex;
    SpoolWriter m_writer;
    std::map<std::vector<void*>, std::uint32_t> m_stacks;
};

} // namespace wg::collector
