#pragma once

#include <filesystem>

namespace wg {

/// Says that a recording is writing `output`, for as long as this object or its process lives. It locks a hidden file
/// beside the output: on NFS, a lock on the session itself would get in the way of SQLite's.
class RecordingLock {
public:
    /// Throws `Error` if another recording holds it. Where files cannot be locked, it holds nothing.
    explicit RecordingLock(const std::filesystem::path& output);
    RecordingLock(const RecordingLock&) = delete;
    ~RecordingLock();

    /// Throws the same `Error`, without taking the lock.
    static void checkIsFree(const std::filesystem::path& output);

private:
    std::filesystem::path m_path;
    int m_file = -1;
};

} // namespace wg
