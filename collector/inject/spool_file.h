#pragma once

#include "collector/inject/spool_folder.h"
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

    struct Block {
        /// Null until it first grows.
        std::byte* start = nullptr;
        std::size_t fileOffset = 0;
        /// How much of it has disk behind it, and may be written.
        std::size_t backedBytes = 0;
    };

    /// Backs at least `bytes` of a block with zeros; a new one goes at the end of the file. False once the recording
    /// has failed.
    bool grow(Block& block, std::size_t bytes);
    static void unmap(Block& block);

    void setFlag(std::uint32_t spool::FileHeader::*flag, std::uint32_t value);
    [[nodiscard]] bool isSet(std::uint32_t spool::FileHeader::*flag) const;

private:
    void create();
    /// These two give an errno.
    int createHeader(const spool::FileHeader& header);
    int back(Block& block, std::size_t bytes);

    std::once_flag m_created;
    SpoolFolder m_folder;
    std::string m_name;
    spool::FileHeader* m_header = nullptr;
    std::atomic<std::size_t> m_blocks = 0;
    std::atomic<bool> m_hasFailed = false;
};

} // namespace wg::collector
