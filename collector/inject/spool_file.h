#pragma once

#include "collector/spool/format.h"

#include <atomic>
#include <mutex>
#include <string>

namespace wg::collector {

/// This process's spool. It is never destroyed, because the program may trace from its own static destructors.
class SpoolFile {
public:
    /// Made on first use, and anew in a forked child. If it cannot be made, it simply has no blocks to give.
    static SpoolFile& ofProcess();
    /// Call in a forked child: the parent's file and locks are no longer ours.
    static void forgetAfterFork();

    /// A zeroed block at the end of the file, or null once the recording has failed.
    std::byte* mapBlock();
    static void unmapBlock(std::byte* block);

    void setFlag(std::uint32_t spool::FileHeader::*flag, std::uint32_t value);
    [[nodiscard]] bool isSet(std::uint32_t spool::FileHeader::*flag) const;

private:
    void create();
    void* mapRegion(std::size_t offset, std::size_t bytes, int openFlags);

    std::once_flag m_created;
    std::string m_path;
    spool::FileHeader* m_header = nullptr;
    std::atomic<std::size_t> m_blocks = 0;
    std::atomic<bool> m_hasFailed = false;
};

} // namespace wg::collector
