#pragma once

#include "core/base/progress.h"
#include "core/run/remote/link.h"

namespace wg::remote {

/// `warpglass serve` on another machine, through one run of the system's ssh.
class Connection {
public:
    /// Copies the kit there if it is not there yet. With `usesTerminal`, ssh may ask for a password on ours. Throws
    /// `Error`; `progress` may cancel.
    Connection(std::string host, bool usesTerminal, const Progress& progress);

    Link& link() { return m_link; }
    /// Waits for the next message. Throws `Error` if that is a failure, or if none can come.
    Message await(const Progress& progress);
    /// Once the link is broken.
    std::string describeLoss();

private:
    void sendKit(const Progress& progress);

    std::string m_host;
    PipedProcess m_ssh;
    Link m_link{m_ssh.channel()};
};

} // namespace wg::remote
