#pragma once

#include "core/storage/session_writer.h"

#include <cstdint>
#include <vector>

namespace wg {

/// Links the calls that start MPI requests to those that complete them, by the handles that nsys gives.
class NsysMpiRequests {
public:
    explicit NsysMpiRequests(SessionWriter& writer) : m_writer(writer) {}

    /// In any order, once for each handle of a call. One that neither starts nor completes requests is ignored.
    void add(const Event& call, EventId id, std::int64_t handle);
    void link();

private:
    enum class Role : std::uint8_t { Start, Test, Wait };

    struct Use {
        ProcessId process{};
        std::int64_t handle = 0;
        std::int64_t timeNs = 0;
        Role role{};
        EventId call{};
    };

    SessionWriter& m_writer;
    std::vector<Use> m_uses;
};

} // namespace wg
