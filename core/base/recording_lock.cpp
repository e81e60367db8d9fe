#include "core/base/recording_lock.h"

#include "core/base/error.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

namespace fs = std::filesystem;

namespace wg {
namespace {

fs::path lockFileOf(const fs::path& output) {
    return fs::absolute(output).replace_filename('.' + output.filename().string() + ".recording");
}

/// Closes the file and throws, if another process has locked it.
void lockOrThrow(int file, int kind, const fs::path& output) {
    if (flock(file, kind | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        close(file);
        throw Error("'{}' is being written by a recording that is still running. Choose another name, or wait for it.",
                    output.string());
    }
}

bool isStillAt(int file, const fs::path& path) {
    struct stat opened {};
    struct stat named {};
    return fstat(file, &opened) != 0 || (stat(path.c_str(), &named) == 0 && named.st_ino == opened.st_ino);
}

} // namespace

RecordingLock::RecordingLock(const fs::path& output) : m_path(lockFileOf(output)) {
    // Its last holder may remove the file between our opening and our locking it.
    constexpr int kMostTries = 5;
    for (int tries = 1; (m_file = open(m_path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666)) >= 0;
         ++tries) {
        lockOrThrow(m_file, LOCK_EX, output);
        if (isStillAt(m_file, m_path) || tries == kMostTries) {
            return;
        }
        close(m_file);
    }
}

RecordingLock::~RecordingLock() {
    if (m_file >= 0) {
        unlink(m_path.c_str());
        close(m_file);
    }
}

void RecordingLock::checkIsFree(const fs::path& output) {
    if (const int file = open(lockFileOf(output).c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK); file >= 0) {
        lockOrThrow(file, LOCK_SH, output);
        close(file);
    }
}

} // namespace wg
