#pragma once

#include "core/base/piped_process.h"

namespace wg::remote {

/// What `warpglass serve` prints first. Raise its number whenever a message changes.
inline constexpr std::string_view kGreeting = "warpglass-serves-2\n";

enum class Kind : std::uint32_t {
    // A conversation opens with one of these. `number` is which check.
    Record,
    Fetch,
    Doctor,
    Check,
    Debug,
    // To the server. `number` is the signal, or whether to pause.
    Stop,
    Signal,
    Pause,
    Received,
    // From the server. `number` is the spool, or the time of the output.
    Failure,
    Started,
    SpoolHeader,
    SpoolRecords,
    Control,
    Output,
    AwaitedChildren,
    Answer,
    // Both ways: a tool's words; a path, and in the answer a zero byte and that file's text.
    ToolWords,
    SourceFile,
};

struct Message {
    Kind kind{};
    std::string bytes;
    std::int64_t number = 0;
};

/// Messages over a channel.
class Link {
public:
    explicit Link(Channel channel) : m_channel(channel) {}

    /// Does nothing once the link is broken.
    void send(const Message& message);
    /// Empty if none has come within `patience`, or if the link is broken.
    std::optional<Message> receive(std::chrono::milliseconds patience);
    [[nodiscard]] bool isBroken() const { return m_isBroken; }

private:
    Channel m_channel;
    std::string m_unread;
    bool m_isBroken = false;
};

} // namespace wg::remote
