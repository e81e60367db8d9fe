#include "collector/inject/spool_file.h"

#include "collector/common/environment.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <memory>
#include <new>

namespace wg::collector {
namespace {

std::atomic<SpoolFile*> currentFile = nullptr;

/// The program must find errno as it left it.
class ErrnoKeeper {
public:
    ~ErrnoKeeper() { errno = m_saved; }

private:
    int m_saved = errno;
};

void readCommandLine(std::array<char, 2048>& command) {
    const int file = open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
    if (file >= 0) {
        const ssize_t bytes = read(file, command.data(), command.size() - 1);
        std::replace(command.begin(), command.begin() + std::max<ssize_t>(bytes - 1, 0), '\0', ' ');
        close(file);
    }
}

} // namespace

SpoolFile& SpoolFile::ofProcess() {
    SpoolFile* file = currentFile.load();
    if (file == nullptr) {
        auto fresh = std::make_unique<SpoolFile>();
        if (currentFile.compare_exchange_strong(file, fresh.get())) {
            file = fresh.release();
        }
    }
    std::call_once(file->m_created, [file] { file->create(); });
    return *file;
}

void SpoolFile::forgetAfterFork() {
    currentFile = nullptr;
}

void SpoolFile::create() {
    const ErrnoKeeper keeper;
    spool::FileHeader header;
    header.clockToEpochNs = nowNs(CLOCK_REALTIME) - nowNs();
    header.pid = static_cast<std::uint32_t>(getpid());
    gethostname(header.host.data(), header.host.size() - 1);
    readCommandLine(header.command);

    const std::string_view folder = variable(spool::kFolderVariable);
    // The time comes first, so that names sort in the order in which processes started.
    m_path.append(folder).append("/").append(std::to_string(nowNs(CLOCK_REALTIME))).append("-");
    m_path.append(header.host.data()).append("-").append(std::to_string(header.pid)).append(spool::kExtension);
    void* region = folder.empty() ? nullptr : mapRegion(0, spool::kHeaderBytes, O_CREAT | O_EXCL);
    if (region == nullptr) {
        m_hasFailed = true;
        return;
    }
    m_header = new (region) spool::FileHeader(header);
    std::atomic_thread_fence(std::memory_order_release);
    m_header->magic = spool::kMagic;
}

void* SpoolFile::mapRegion(std::size_t offset, std::size_t bytes, int openFlags) {
    // Growing past the limit would raise SIGXFSZ in the program.
    if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0 && offset + bytes > limit.rlim_cur) {
        errno = EFBIG;
        return nullptr;
    }
    // Opened for each block: a program may close every descriptor, and reuse the number that we had kept.
    const int file = open(m_path.c_str(), O_RDWR | O_CLOEXEC | openFlags, 0644);
    if (file < 0) {
        return nullptr;
    }
    // Without real space behind the mapping, a full disk would be a SIGBUS in the program.
    int error = EINTR;
    while (error == EINTR) {
        error = posix_fallocate(file, static_cast<off_t>(offset), static_cast<off_t>(bytes));
    }
    // Pages that were written and mapped all at once cost a fifth of those that fault in one by one.
    static std::array<char, spool::kBlockBytes> zeros;
    [[maybe_unused]] const ssize_t written =
        error != 0 ? 0 : pwrite(file, zeros.data(), bytes, static_cast<off_t>(offset));
    void* region = error != 0
                       ? nullptr
                       : mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, static_cast<off_t>(offset));
    error = error != 0 ? error : errno;
    close(file);
    errno = error;
    return region == MAP_FAILED ? nullptr : region; // NOLINT(performance-no-int-to-ptr)
}

std::byte* SpoolFile::mapBlock() {
    if (m_hasFailed) {
        return nullptr;
    }
    const ErrnoKeeper keeper;
    void* block = mapRegion(spool::kHeaderBytes + m_blocks++ * spool::kBlockBytes, spool::kBlockBytes, 0);
    if (block == nullptr) {
        m_hasFailed = true;
        setFlag(&spool::FileHeader::writeError, static_cast<std::uint32_t>(errno));
    } else {
        madvise(block, spool::kBlockBytes, MADV_POPULATE_WRITE);
    }
    return static_cast<std::byte*>(block);
}

void SpoolFile::unmapBlock(std::byte* block) {
    munmap(block, spool::kBlockBytes);
}

void SpoolFile::setFlag(std::uint32_t spool::FileHeader::*flag, std::uint32_t value) {
    if (m_header != nullptr) {
        std::atomic_ref(m_header->*flag).store(value);
    }
}

bool SpoolFile::isSet(std::uint32_t spool::FileHeader::*flag) const {
    return m_header != nullptr && std::atomic_ref(m_header->*flag).load() != 0;
}

} // namespace wg::collector
