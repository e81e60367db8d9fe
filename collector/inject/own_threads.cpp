#include "collector/inject/own_threads.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <thread>

namespace wg::collector {
namespace {

/// The first is the flush timer, which lasts. Of the short-lived rest only the latest can still have records to come.
std::array<std::atomic<std::uint32_t>, 8> ownThreads;
std::atomic<std::size_t> startedThreads = 0;

/// A thread inherits its creator's mask.
class SignalsBlocked {
public:
    SignalsBlocked() {
        sigset_t all;
        sigfillset(&all);
        pthread_sigmask(SIG_SETMASK, &all, &m_previous);
    }
    ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &m_previous, nullptr); }

private:
    sigset_t m_previous{};
};

} // namespace

void startOwnThread(const char* name, std::function<void()> work) {
    const std::size_t number = startedThreads++;
    const std::size_t slot = number == 0 ? 0 : 1 + number % (ownThreads.size() - 1);
    const SignalsBlocked blocked;
    std::thread([name, slot, work = std::move(work)] {
        ownThreads.at(slot) = static_cast<std::uint32_t>(gettid());
        pthread_setname_np(pthread_self(), name);
        work();
    }).detach();
}

bool isOwnThread(std::uint32_t thread) {
    return thread != 0 && std::ranges::any_of(ownThreads, [thread](const auto& own) { return own == thread; });
}

} // namespace wg::collector
