#include "core/base/scratch_file.h"

#include "core/base/error.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <utility>

namespace wg {

ScratchFile::ScratchFile(std::filesystem::path folder, std::string advice)
    : m_folder(std::move(folder)), m_advice(std::move(advice)) {
    std::string path = m_folder / ".scratch-XXXXXX";
    m_descriptor = mkostemp(path.data(), O_CLOEXEC);
    if (m_descriptor < 0) {
        throwFailure("write", errno);
    }
    unlink(path.c_str());
}

ScratchFile::ScratchFile(ScratchFile&& other) noexcept
    : m_folder(std::move(other.m_folder)), m_advice(std::move(other.m_advice)),
      m_descriptor(std::exchange(other.m_descriptor, -1)) {}

ScratchFile::~ScratchFile() {
    if (m_descriptor >= 0) {
        close(m_descriptor);
    }
}

void ScratchFile::throwFailure(std::string_view verb, int code) const {
    throw Error("Cannot {} scratch data in '{}': {}.{}{}", verb, m_folder.string(), std::strerror(code),
                m_advice.empty() ? "" : " ", m_advice);
}

void ScratchFile::write(std::int64_t offset, std::span<const std::byte> bytes) const {
    while (!bytes.empty()) {
        if (const ssize_t written = pwrite(m_descriptor, bytes.data(), bytes.size(), offset); written >= 0) {
            offset += written;
            bytes = bytes.subspan(static_cast<std::size_t>(written));
        } else if (errno != EINTR) {
            throwFailure("write", errno);
        }
    }
}

void ScratchFile::read(std::int64_t offset, std::span<std::byte> bytes) const {
    if (pread(m_descriptor, bytes.data(), bytes.size(), offset) != std::ssize(bytes)) {
        throwFailure("read", errno);
    }
}

void ScratchFile::reserve(std::int64_t offset, std::int64_t bytes) const {
    int code = EINTR;
    while (code == EINTR) {
        code = posix_fallocate(m_descriptor, offset, bytes);
    }
    if (code != 0) {
        throwFailure("write", code);
    }
}

} // namespace wg
