#include "core/import/nsys/nsys_mpi_requests.h"

#include "core/model/communication.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <tuple>

namespace wg {

void NsysMpiRequests::add(const Event& call, EventId id, std::int64_t handle) {
    const Name& name = m_writer.catalog().name(call.name);
    const CommunicationPart part = name.meaning.communication.part;
    if (part == CommunicationPart::HostStart || part == CommunicationPart::HostWait) {
        const Role completion = name.full.starts_with("MPI_Test") ? Role::Test : Role::Wait;
        m_uses.push_back({.process = m_writer.catalog().track(call.track).process,
                          .handle = handle,
                          .timeNs = call.span.startNs,
                          .role = part == CommunicationPart::HostStart ? Role::Start : completion,
                          .call = id});
    }
}

/// Handles are reused, so a wait takes the latest start that is still open. The file does not say whether a test
/// succeeded, so a request that no wait took is put down to its last test.
void NsysMpiRequests::link() {
    struct Open {
        EventId start{};
        std::optional<EventId> closer;
    };
    std::vector<Open> open;
    const auto closeLatest = [&] {
        if (const Open& latest = open.back(); latest.closer) {
            m_writer.addLink({.from = latest.start, .to = *latest.closer, .kind = std::string(kMpiRequestLink)});
        }
        open.pop_back();
    };
    std::ranges::sort(m_uses, {},
                      [](const Use& use) { return std::tuple(use.process, use.handle, use.timeNs, use.role); });
    for (std::size_t index = 0; index < m_uses.size(); ++index) {
        const Use& use = m_uses[index];
        if (use.role == Role::Start) {
            open.push_back({.start = use.call});
        } else if (!open.empty()) {
            open.back().closer = use.call;
            if (use.role == Role::Wait) {
                closeLatest();
            }
        }
        const bool isLastOfHandle = index + 1 == m_uses.size() || m_uses[index + 1].process != use.process ||
                                    m_uses[index + 1].handle != use.handle;
        while (isLastOfHandle && !open.empty()) {
            closeLatest();
        }
    }
}

} // namespace wg
