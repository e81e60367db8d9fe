#include "core/run/remote/link.h"

#include <cstring>
#include <utility>

namespace wg::remote {
namespace {

constexpr std::uint32_t kLongestMessageBytes = 256U << 20U;

struct Envelope {
    Kind kind{};
    std::uint32_t bytes = 0;
    std::int64_t number = 0;
};

} // namespace

void Link::send(const Message& message) {
    const Envelope envelope{message.kind, static_cast<std::uint32_t>(message.bytes.size()), message.number};
    // A failure shows when reading, after whatever the other side said last.
    if (!m_isBroken) {
        [[maybe_unused]] const bool wasSent =
            m_channel.write(std::string(reinterpret_cast<const char*>(&envelope), sizeof(envelope)) + message.bytes);
    }
}

std::optional<Message> Link::receive(std::chrono::milliseconds patience) {
    while (!m_isBroken) {
        if (Envelope envelope; m_unread.size() >= sizeof(envelope)) {
            std::memcpy(static_cast<void*>(&envelope), m_unread.data(), sizeof(envelope));
            m_isBroken = envelope.bytes > kLongestMessageBytes;
            if (m_unread.size() - sizeof(envelope) >= envelope.bytes) {
                Message message{envelope.kind, m_unread.substr(sizeof(envelope), envelope.bytes), envelope.number};
                m_unread.erase(0, sizeof(envelope) + envelope.bytes);
                return message;
            }
        }
        const std::optional<std::string> more = m_channel.read(std::exchange(patience, {}));
        m_isBroken = m_isBroken || !more;
        if (!more || more->empty()) {
            break;
        }
        m_unread += *more;
    }
    return std::nullopt;
}

} // namespace wg::remote
