#include "core/run/remote/job_server.h"

#include "core/base/error.h"
#include "core/base/installation.h"
#include "core/import/spool/spool_control.h"
#include "core/model/secrets.h"
#include "core/run/launch/console_log.h"
#include "core/run/launch/local_target.h"
#include "core/run/remote/spool_mirror.h"
#include "core/run/remote/wire.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <future>

namespace fs = std::filesystem;
using namespace std::chrono_literals;

namespace wg::remote {
namespace {

constexpr const char* kJobFile = "job";
constexpr const char* kEndFile = "end";
constexpr const char* kOutputFile = "output";
/// A byte for each: a signal's number, or 0 for Stop.
constexpr const char* kWishFile = "wishes";
constexpr const char* kAwaitedFile = "awaited";
constexpr std::size_t kMostBytes = std::size_t{4} << 20U;
constexpr std::size_t kMostNamesBytes = 4096;

/// Beside the kits.
fs::path jobsFolder() {
    return installation::commandLine().parent_path().parent_path().parent_path() / "jobs";
}

void writeWhole(const fs::path& path, std::string_view bytes) {
    const StagedFile staged(path, true);
    if (!(std::ofstream(staged.path()) << bytes).flush()) {
        throw Error("Cannot write '{}': {}.", path.string(), std::strerror(errno));
    }
    staged.commit();
}

/// Held by the process that watches over the program.
class JobLock {
public:
    explicit JobLock(const fs::path& folder)
        : m_file(open((folder / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600)) {
        // Where files cannot be locked, it counts as taken.
        m_isHeld = flock(m_file, LOCK_EX | LOCK_NB) == 0;
    }
    JobLock(const JobLock&) = delete;
    ~JobLock() { close(m_file); }

    [[nodiscard]] bool isHeld() const { return m_isHeld; }

private:
    int m_file;
    bool m_isHeld = false;
};

/// True if the other side has all of it.
bool stream(Link& link, const fs::path& folder) {
    link.send({Kind::Started, readHead(folder / kJobFile, kMostBytes)});
    SpoolSender spools(folder, link);
    FileTail output(folder / kOutputFile);
    const auto attend = [&](std::chrono::milliseconds patience) {
        const std::optional<Message> wish = link.receive(patience);
        if (wish && wish->kind == Kind::Pause) {
            setSpoolsPaused(folder, wish->number != 0);
        } else if (wish) {
            std::ofstream(folder / kWishFile, std::ios::app).put(static_cast<char>(wish->number));
        }
        const std::string bytes = output.read(kMostBytes);
        if (!bytes.empty()) {
            link.send({Kind::Output, bytes, spoolClockNs()});
        }
        return bytes.size() == kMostBytes;
    };
    std::string awaited;
    for (bool hasEnded = false; !hasEnded && !link.isBroken();) {
        for (int turn = 0; turn < 10; ++turn) {
            attend(5ms);
        }
        if (std::string now = fs::exists(folder / kAwaitedFile) ? readHead(folder / kAwaitedFile, kMostNamesBytes) : "";
            now != awaited) {
            link.send({Kind::AwaitedChildren, awaited = std::move(now)});
        }
        hasEnded = fs::exists(folder / kEndFile) || JobLock(folder).isHeld();
        if (hasEnded) {
            setSpoolsPaused(folder, false);
        }
        spools.poll([&] { attend(0ms); });
    }
    if (link.isBroken()) {
        return false;
    }
    while (attend(0ms)) {
    }
    spools.sendSymbols();
    const TargetEnd lost{.loss = "Warpglass was ended on that machine, so how the program ended is not known."};
    link.send({Kind::Answer, fs::exists(folder / kEndFile) ? readHead(folder / kEndFile, kMostBytes) : encode(lost)});
    while (!link.isBroken()) {
        if (const std::optional<Message> reply = link.receive(1s); reply && reply->kind == Kind::Received) {
            return true;
        }
    }
    return false;
}

void watchOver(LocalTarget& target, const fs::path& folder) {
    std::stop_source stop;
    FileTail wishes(folder / kWishFile);
    for (std::string awaited; target.isRunning(stop.get_token(), {});) {
        for (const char signal : wishes.read(kMostBytes)) {
            signal == 0 ? void(stop.request_stop()) : target.sendSignal(signal);
        }
        if (target.awaitedChildren() != awaited) {
            writeWhole(folder / kAwaitedFile, awaited = target.awaitedChildren());
        }
    }
    writeWhole(folder / kEndFile, encode(target.end()));
}

} // namespace

void serveRecording(Link& link, const RunSettings& run) {
    fs::create_directories(jobsFolder());
    TempFolder home(jobsFolder() / "", jobsFolder());
    const fs::path folder = home.path();
    std::optional<JobLock> lock(std::in_place, folder);
    LocalTarget target(run, folder, folder / kOutputFile);
    home.keep();
    RunningJob job{folder.filename(), target.start()};
    job.start.run = withoutSecrets(job.start.run, maskForOwnRun(run));
    writeWhole(folder / kJobFile, encode(job));
    // A stalled link must not hold up the timeout.
    std::future<void> watching = std::async(std::launch::async, [&] {
        try {
            watchOver(target, folder);
        } catch (const std::exception&) { // NOLINT(bugprone-empty-catch)
            // With no end on file, the other side is told that it is unknown.
        }
        lock.reset();
    });
    if (stream(link, folder)) {
        watching.wait();
        fs::remove_all(folder);
    }
}

void serveFetch(Link& link, const std::string& id) {
    std::vector<std::string> known;
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(jobsFolder(), ignored)) {
        if (fs::exists(entry.path() / kJobFile)) {
            known.push_back(entry.path().filename());
        }
    }
    if (std::ranges::count(known, id) == 0) {
        throw Error("No recording '{}' is waiting. {}", id,
                    known.empty() ? "None is." : fmt::format("These are: {}.", fmt::join(known, ", ")));
    }
    if (stream(link, jobsFolder() / id)) {
        fs::remove_all(jobsFolder() / id);
    }
}

} // namespace wg::remote
