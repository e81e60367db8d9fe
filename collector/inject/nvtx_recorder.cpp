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
/// Marks the id of a range that began outside the capture window.
constexpr std::uint64_t kUnrecorded = std::uint64_t{1} << 63U;

struct ThreadState {
    SpoolWriter writer{SpoolFile::ofProcess()};
    std::uint32_t thread = 0;
    /// By domain: whether each open range was recorded.
    std::vector<std::vector<std::uint8_t>> stacks;
};

struct Shared {
    std::mutex mutex;
    Domain defaultDomain;
    std::map<std::string, Domain, std::less<>> domains;
    std::set<std::string, std::less<>> strings;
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

std::vector<std::uint8_t>& stackOf(ThreadState& state, const Domain& domain) {
    if (domain.id >= state.stacks.size()) {
        state.stacks.resize(domain.id + 1);
    }
    return state.stacks[domain.id];
}

/// Says whether it was recorded.
bool annotate(ThreadState& state, spool::AnnotationKind kind, std::uint64_t id, const Domain& domain,
              const Message& message) {
    if (!CaptureWindows::ofProcess().isOpen()) {
        return false;
    }
    state.writer.write(spool::Annotation{nowNs(), id, state.thread, message.argb.value_or(0),
                                         static_cast<std::uint32_t>(domain.name.size()), kind,
                                         message.argb.has_value()},
                       domain.name, message.text);
    return true;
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
    return *shared().strings.emplace(text).first;
}

void mark(const Domain& domain, const Message& message) {
    annotate(thisThread(), spool::AnnotationKind::Mark, 0, domain, message);
}

int push(const Domain& domain, const Message& message) {
    ThreadState& state = thisThread();
    std::vector<std::uint8_t>& stack = stackOf(state, domain);
    stack.push_back(annotate(state, spool::AnnotationKind::Push, domain.id, domain, message) ? 1 : 0);
    return static_cast<int>(stack.size()) - 1;
}

int pop(const Domain& domain) {
    const std::int64_t timeNs = nowNs();
    ThreadState& state = thisThread();
    std::vector<std::uint8_t>& stack = stackOf(state, domain);
    // A pop with no push is recorded too, so that the user hears of it.
    if (stack.empty() ? CaptureWindows::ofProcess().isOpen() : stack.back() != 0) {
        state.writer.write(spool::RangePop{timeNs, state.thread, domain.id});
    }
    if (stack.empty()) {
        return -1;
    }
    stack.pop_back();
    return static_cast<int>(stack.size());
}

std::uint64_t start(const Domain& domain, const Message& message) {
    const std::uint64_t id = ++shared().lastRange;
    return annotate(thisThread(), spool::AnnotationKind::Start, id, domain, message) ? id : id | kUnrecorded;
}

void end(std::uint64_t range) {
    if (range != 0 && (range & kUnrecorded) == 0) {
        const std::int64_t timeNs = nowNs();
        thisThread().writer.write(spool::RangeEnd{timeNs, range});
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
