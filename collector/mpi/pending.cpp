#include "collector/mpi/pending.h"

#include <cstddef>
#include <iterator>
#include <utility>

namespace wg::collector::mpi {
namespace {

/// Requests pile up if they are completed behind our back, through `PMPI_` names.
constexpr std::size_t kMostRequests = std::size_t{1} << 20U;

} // namespace

void Pending::add(Request handle, Holder holder, PendingRequest request) {
    const std::lock_guard lock(m_mutex);
    if (m_requests.size() == kMostRequests) {
        m_requests.clear();
    }
    m_requests.emplace(Key{handle, holder, ++m_added}, std::move(request));
}

std::optional<PendingRequest> Pending::take(Request handle, Holder holder) {
    const std::lock_guard lock(m_mutex);
    const auto isOfHandle = [&](auto entry) { return entry != m_requests.end() && entry->first.handle == handle; };
    auto found = m_requests.upper_bound({handle, holder, m_added});
    found = found == m_requests.begin() ? m_requests.end() : std::prev(found);
    if (!isOfHandle(found) || found->first.holder != holder) {
        found = m_requests.lower_bound({handle, {holder.thread}});
    }
    if (!isOfHandle(found)) {
        found = m_requests.lower_bound({handle});
    }
    return isOfHandle(found) ? std::optional(std::move(m_requests.extract(found).mapped())) : std::nullopt;
}

void Pending::add(Message handle, CommunicatorPtr communicator) {
    const std::lock_guard lock(m_mutex);
    m_messages[handle] = std::move(communicator);
}

CommunicatorPtr Pending::take(Message handle) {
    const std::lock_guard lock(m_mutex);
    auto message = m_messages.extract(handle);
    return message ? std::move(message.mapped()) : nullptr;
}

} // namespace wg::collector::mpi
