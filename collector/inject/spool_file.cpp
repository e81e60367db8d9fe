#include "collector/inject/spool_file.h"

#include "collector/common/environment.h"
#include "collector/spool/rank.h"
#include "collector/spool/secrets.h"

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

/// A block grows fourfold from this.
constexpr std::size_t kFirstStepBytes = spool::kBlockBytes / 64;

std::atomic<SpoolFile*> currentFile = nullptr;
/// Still mapped after a fork, so a child that can open no file can say so there.
spool::FileHeader* ancestorsHeader = nullptr;

/// The program must find errno as it left it.
class ErrnoKeeper {
public:
    ~ErrnoKeeper() { errno = m_saved; }

private:
    int m_saved = errno;
};

class OpenFile {
public:
    explicit OpenFile(int descriptor) : m_descriptor(descriptor) {}
    OpenFile(const OpenFile&) = delete;
    ~OpenFile() {
        if (m_descriptor >= 0) {
            close(m_descriptor);
        }
    }

    [[nodiscard]] int descriptor() const { return m_descriptor; }

private:
    int m_descriptor;
};

std::string maskedCommandLine() {
    // More than is kept, so that no secret is cut before it is recognised.
    std::string bytes(2 * sizeof(spool::FileHeader::command), '\0');
    const OpenFile file(open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC));
    bytes.resize(static_cast<std::size_t>(std::max<ssize_t>(read(file.descriptor(), bytes.data(), bytes.size()), 0)));
    std::vector<std::string> words;
    for (std::size_t start = 0; start < bytes.size(); start += words.back().size() + 1) {
        words.emplace_back(&bytes[start]);
    }
    spool::SecretMask mask;
    mask.learnEnvironment();
    mask.learn(words);
    std::string line;
    for (const std::string& word : mask.maskWords(words)) {
        line.append(line.empty() ? "" : " ").append(word);
    }
    return line;
}

spool::FileHeader describeProcess() {
    spool::FileHeader header;
    header.clockToEpochNs = nowNs(CLOCK_REALTIME) - nowNs();
    header.pid = static_cast<std::uint32_t>(getpid());
    gethostname(header.host.data(), header.host.size() - 1);
    maskedCommandLine().copy(header.command.data(), header.command.size() - 1);
    if (const std::optional<std::uint32_t> rank = spool::rankFrom(variable)) {
        header.hasRank = 1;
        header.rank = *rank;
    }
    return header;
}

/// Growing past the limit would raise SIGXFSZ in the program.
bool mayGrowTo(std::size_t fileBytes) {
    rlimit limit{};
    return getrlimit(RLIMIT_FSIZE, &limit) != 0 || fileBytes <= limit.rlim_cur;
}

/// Without real space behind a mapping, a full disk would be a SIGBUS in the program. Gives an errno.
int reserve(const OpenFile& file, std::size_t offset, std::size_t bytes) {
    int error = EINTR;
    while (error == EINTR) {
        error = posix_fallocate(file.descriptor(), static_cast<off_t>(offset), static_cast<off_t>(bytes));
    }
    // Pages that were written and mapped all at once cost a fifth of those that fault in one by one.
    static std::array<char, spool::kBlockBytes> zeros;
    [[maybe_unused]] const ssize_t written =
        error != 0 ? 0 : pwrite(file.descriptor(), zeros.data(), bytes, static_cast<off_t>(offset));
    return error;
}

/// Null if it fails.
void* map(const OpenFile& file, std::size_t offset, std::size_t bytes) {
    void* region =
        mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file.descriptor(), static_cast<off_t>(offset));
    return region == MAP_FAILED ? nullptr : region; // NOLINT(performance-no-int-to-ptr)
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
    if (const SpoolFile* parent = currentFile.exchange(nullptr); parent != nullptr && parent->m_header != nullptr) {
        ancestorsHeader = parent->m_header;
    }
}

void SpoolFile::create() {
    const ErrnoKeeper keeper;
    const spool::FileHeader header = describeProcess();
    // The time comes first, so that names sort in the order in which processes started.
    m_name.append(std::to_string(nowNs(CLOCK_REALTIME))).append("-").append(header.host.data()).append("-");
    m_name.append(std::to_string(header.pid)).append(spool::kExtension);
    const int error = createHeader(header);
    m_hasFailed = error != 0;
    if (error != 0 && ancestorsHeader != nullptr) {
        std::atomic_ref(ancestorsHeader->lostChildPid).store(header.pid);
        std::atomic_ref(ancestorsHeader->lostChildError).store(static_cast<std::uint32_t>(error));
        ++std::atomic_ref(ancestorsHeader->lostChildren);
    }
}

int SpoolFile::createHeader(const spool::FileHeader& header) {
    // Even if it stays empty, its name tells the launcher which process is missing.
    const OpenFile file(m_folder.open(m_name, spool::FileAccess::CreateSpool));
    if (file.descriptor() < 0) {
        return errno;
    }
    if (!mayGrowTo(spool::kHeaderBytes)) {
        return EFBIG;
    }
    if (const int error = reserve(file, 0, sizeof(header)); error != 0) {
        return error;
    }
    void* region = ftruncate(file.descriptor(), spool::kHeaderBytes) == 0 ? map(file, 0, sizeof(header)) : nullptr;
    if (region == nullptr) {
        return errno;
    }
    m_header = new (region) spool::FileHeader(header);
    std::atomic_thread_fence(std::memory_order_release);
    m_header->magic = spool::kMagic;
    return 0;
}

int SpoolFile::back(Block& block, std::size_t bytes) {
    if (block.start == nullptr) {
        block.fileOffset = spool::kHeaderBytes + m_blocks++ * spool::kBlockBytes;
    }
    if (!mayGrowTo(block.fileOffset + bytes)) {
        return EFBIG;
    }
    // Opened each time: a program may close every descriptor, and reuse the number that we had kept.
    const OpenFile file(m_folder.open(m_name, spool::FileAccess::ExtendSpool));
    if (file.descriptor() < 0) {
        return errno;
    }
    if (const int error = reserve(file, block.fileOffset + block.backedBytes, bytes - block.backedBytes); error != 0) {
        return error;
    }
    if (block.start == nullptr) {
        block.start = static_cast<std::byte*>(map(file, block.fileOffset, spool::kBlockBytes));
    }
    if (block.start == nullptr) {
        return errno;
    }
    block.backedBytes = bytes;
    madvise(block.start, bytes, MADV_POPULATE_WRITE);
    return 0;
}

bool SpoolFile::grow(Block& block, std::size_t bytes) {
    if (m_hasFailed) {
        return false;
    }
    const ErrnoKeeper keeper;
    std::size_t stepBytes = kFirstStepBytes;
    while (stepBytes < bytes) {
        stepBytes *= 4;
    }
    if (const int error = back(block, stepBytes); error != 0) {
        m_hasFailed = true;
        setFlag(&spool::FileHeader::writeError, static_cast<std::uint32_t>(error));
    }
    return block.backedBytes >= bytes;
}

void SpoolFile::unmap(Block& block) {
    munmap(block.start, spool::kBlockBytes);
    block = {};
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
