#include "collector/inject/nvtx_recorder.h"

#include "collector/common/environment.h"
#include "collector/inject/capture_windows.h"
#include "collector/inject/spool_writer.h"

#include <pthread.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <map>
#include <set>
#include <vector>

namespace wg::collector::nvtx {
namespace {

constexpr std::size_t kMaxDomainNameBytes = 1024;

/// What became of a range's start.
using Fate = std::uint8_t;
constexpr Fate kRecorded = 1;
constexpr Fate kHoldsWindow = 2;
/// The id of a started range carries it in its top bits.
constexpr unsigned kFateShift = 62;

struct ThreadState {
    SpoolWriter writer{SpoolFile::ofProcess()};
    CaptureWindows& windows = CaptureWindows::ofProcess();
    /// Otherwise NVTX serves only to open the windows.
    bool isTraced = isSwitchedOn(spool::kTraceNvtxVariable);
    std::uint32_t thread = 0;
    /// By domain: the open ranges.
    std::vector<std::vector<Fate>> stacks;
    /// The names of categories up to this revision are in its records.
    std::uint64_t categoryRevision = 0;
};

struct NamedCategory {
    std::string name;
    std::uint64_t revision = 0;
};

struct Shared {
    std::mutex mutex;
    Domain defaultDomain;
    std::map<std::string, Domain, std::less<>> domains;
    std::set<std::string, std::less<>> strings;
    std::map<std::uintptr_t, const std::string*> stringsByHandle;
    /// By domain and number.
    std::map<std::pair<std::uint32_t, std::uint32_t>, NamedCategory> categories;
    std::atomic<std::uint64_t> categoryRevision = 0;
    /// Left by threads that ended, so that short-lived threads do not each cost a block.
    std::vector<ThreadState*> idle;
    std::atomic<std::uint64_t> lastRange = 0;
    pthread_key_t threadExit{};
};

Shared& shared() {
    static auto* const state = new Shared;
    return *state;
}

// A plain pointer: the main thread's thread_local objects are destroyed before static destructors run.
thread_local ThreadState* currentThread = nullptr;

ThreadState& adoptThread() {
    {
        const std::lock_guard lock(shared().mutex);
        if (!shared().idle.empty()) {
            currentThread = shared().idle.back();
            shared().idle.pop_back();
        }
    }
    if (currentThread == nullptr) {
        currentThread = new ThreadState;
    }
    currentThread->thread = static_cast<std::uint32_t>(gettid());
    pthread_setspecific(shared().threadExit, currentThread);
    std::array<char, 17> name{};
    prctl(PR_GET_NAME, name.data());
    currentThread->writer.write(spool::ObjectName{spool::NamedObject::SystemThread, currentThread->thread},
                                name.data());
    return *currentThread;
}

ThreadState& thisThread() {
    return currentThread != nullptr ? *currentThread : adoptThread();
}

void releaseThread(void* state) noexcept try {
    currentThread = nullptr;
    static_cast<ThreadState*>(state)->stacks.clear();
    const std::lock_guard lock(shared().mutex);
    shared().idle.push_back(static_cast<ThreadState*>(state));
} catch (const std::exception&) { // NOLINT(bugprone-empty-catch)
    // Out of memory: the next thread makes a state of its own.
}

void startOverInChild() {
    currentThread = nullptr;
    pthread_setspecific(shared().threadExit, nullptr);
    shared().idle.clear();
    shared().mutex.unlock();
}

[[gnu::always_inline]] inline std::vector<Fate>& stackOf(ThreadState& state, const Domain& domain) {
    if (domain.id >= state.stacks.size()) {
        state.stacks.resize(domain.id + 1);
    }
    return state.stacks[domain.id];
}

void writeNewCategoryNames(ThreadState& state) {
    if (state.categoryRevision == shared().categoryRevision) {
        return;
    }
    const std::lock_guard lock(shared().mutex);
    for (const auto& [id, category] : shared().categories) {
        if (category.revision > state.categoryRevision) {
            state.writer.write(spool::CategoryName{.domain = id.first, .category = id.second}, category.name);
        }
    }
    state.categoryRevision = shared().categoryRevision;
}

template <typename Record>
[[gnu::noinline]] void writeDetailedEvent(ThreadState& state, const Record& record, const Domain& domain,
                                          std::string_view textBefore, const Message& message) {
    const Details& details = *message.details;
    if (details.category != 0) {
        writeNewCategoryNames(state);
    }
    const spool::Detailed<Record> detailed{
        .event = record,
        .details = {.domain = domain.id, .category = details.category, .lostValues = details.lostValues}};
    state.writer.writeWithValues(detailed, details.values, textBefore, message.text);
}

/// What is inlined here keeps the cost of details away from the events that have none.
template <typename Record>
[[gnu::always_inline]] inline void writeEvent(ThreadState& state, const Record& record, const Domain& domain,
                                              std::string_view textBefore, const Message& message) {
    if (message.details == nullptr) {
        state.writer.writeWithValues(record, {}, textBefore, message.text);
    } else {
        writeDetailedEvent(state, record, domain, textBefore, message);
    }
}

Fate annotate(ThreadState& state, spool::AnnotationKind kind, std::uint64_t id, const Domain& domain,
              const Message& message) {
    const std::int64_t timeNs = nowNs();
    Fate fate = 0;
    if (!message.text.empty() && message.text == state.windows.rangeName() && kind != spool::AnnotationKind::Mark) {
        fate = kHoldsWindow;
        if (state.windows.enterRange(timeNs)) {
            state.writer.write(spool::Status{spool::StatusCode::CaptureOpened});
        }
    }
    if (!state.isTraced || !state.windows.keepsPresent(timeNs)) {
        return fate;
    }
    const spool::Annotation record{.timeNs = timeNs,
                                   .id = id,
                                   .thread = state.thread,
                                   .argb = message.argb.value_or(0),
                                   .domainBytes = static_cast<std::uint32_t>(domain.name.size()),
                                   .kind = kind,
                                   .hasColour = message.argb.has_value()};
    writeEvent(state, record, domain, domain.name, message);
    return fate | kRecorded;
}

template <typename Record>
[[gnu::always_inline]] inline void conclude(ThreadState& state, Fate fate, const Record& end, const Domain& domain,
                                            const Message& message) {
    if ((fate & kRecorded) != 0) {
        writeEvent(state, end, domain, {}, message);
    }
    if ((fate & kHoldsWindow) != 0) {
        state.windows.leaveRange(end.timeNs);
    }
}

} // namespace

void initialize() {
    static std::once_flag once;
    std::call_once(once, [] {
        pthread_key_create(&shared().threadExit, releaseThread);
        pthread_atfork([] { shared().mutex.lock(); }, [] { shared().mutex.unlock(); }, startOverInChild);
    });
}

const Domain& defaultDomain() {
    return shared().defaultDomain;
}

const Domain& domainNamed(std::string_view name) {
    const std::string kept(name.substr(0, kMaxDomainNameBytes));
    const std::lock_guard lock(shared().mutex);
    const auto id = static_cast<std::uint32_t>(shared().domains.size() + 1);
    return shared().domains.try_emplace(kept, Domain{id, kept}).first->second;
}

const std::string& registerString(std::string_view text) {
    const std::lock_guard lock(shared().mutex);
    const std::string& kept = *shared().strings.emplace(text).first;
    shared().stringsByHandle.try_emplace(reinterpret_cast<std::uintptr_t>(&kept), &kept);
    return kept;
}

const std::string* findRegisteredString(std::uintptr_t handle) {
    const std::lock_guard lock(shared().mutex);
    const auto found = shared().stringsByHandle.find(handle);
    return found == shared().stringsByHandle.end() ? nullptr : found->second;
}

void mark(const Domain& domain, const Message& message) {
    annotate(thisThread(), spool::AnnotationKind::Mark, 0, domain, message);
}

int push(const Domain& domain, const Message& message) {
    ThreadState& state = thisThread();
    std::vector<Fate>& stack = stackOf(state, domain);
    stack.push_back(annotate(state, spool::AnnotationKind::Push, domain.id, domain, message));
    return static_cast<int>(stack.size()) - 1;
}

int pop(const Domain& domain, const Message& message) {
    const std::int64_t timeNs = nowNs();
    ThreadState& state = thisThread();
    std::vector<Fate>& stack = stackOf(state, domain);
    const spool::RangePop record{timeNs, state.thread, domain.id};
    if (stack.empty()) {
        // A pop with no push is recorded too, so that the user hears of it.
        conclude(state, state.isTraced && state.windows.keepsPresent(timeNs) ? kRecorded : 0, record, domain, {});
        return -1;
    }
    conclude(state, stack.back(), record, domain, message);
    stack.pop_back();
    return static_cast<int>(stack.size());
}

std::uint64_t start(const Domain& domain, const Message& message) {
    const std::uint64_t id = ++shared().lastRange;
    return id | std::uint64_t{annotate(thisThread(), spool::AnnotationKind::Start, id, domain, message)} << kFateShift;
}

void end(const Domain& domain, std::uint64_t range, const Message& message) {
    const spool::RangeEnd record{nowNs(), range & ((std::uint64_t{1} << kFateShift) - 1)};
    conclude(thisThread(), static_cast<Fate>(range >> kFateShift), record, domain, message);
}

void noteDeferredEvents() {
    if (static std::atomic_flag isNoted; !isNoted.test_and_set()) {
        thisThread().writer.write(spool::Status{spool::StatusCode::DeferredNvtxEvents});
    }
}

void nameCategory(const Domain& domain, std::uint32_t category, std::string_view name) {
    ThreadState& state = thisThread();
    {
        const std::lock_guard lock(shared().mutex);
        NamedCategory& named = shared().categories[{domain.id, category}];
        if (named.name == name) {
            return;
        }
        named = {.name = std::string(name), .revision = ++shared().categoryRevision};
    }
    // At once, for the events that have used it already.
    if (state.isTraced) {
        state.writer.write(spool::CategoryName{.domain = domain.id, .category = category}, name);
    }
}

void nameThread(std::uint32_t thread, std::string_view name) {
    ThreadState& state = thisThread();
    // NVTX asks for gettid(), but programs written for nvprof pass pthread_self().
    const bool isSelf = thread == static_cast<std::uint32_t>(pthread_self());
    state.writer.write(spool::ObjectName{spool::NamedObject::Thread, isSelf ? state.thread : thread}, name);
}

void nameStream(std::uint32_t stream, std::string_view name) {
    thisThread().writer.write(spool::ObjectName{spool::NamedObject::Stream, stream}, name);
}

} // namespace wg::collector::nvtx
