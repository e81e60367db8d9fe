#pragma once

#include "core/import/spool/spool_appender.h"
#include "core/run/remote/link.h"

#include <set>

// A spool is written in place, so it travels as its records, and is made anew on the other side.
namespace wg::remote {

class SpoolSender {
public:
    SpoolSender(std::filesystem::path folder, Link& link) : m_folder(std::move(folder)), m_link(link) {}

    /// Sends what is new. `betweenBlocks` is called often.
    void poll(const std::function<void()>& betweenBlocks);
    /// After the last poll: what the addresses of call stacks mean, which only this machine can say.
    void sendSymbols();

private:
    struct Followed {
        spool::Reader reader;
        std::int64_t number = 0;
        std::string sentHeader;
        /// Modules and offsets.
        std::set<std::pair<std::string, std::uint64_t>> addresses;
    };

    void queue(const Followed& spool, const spool::Record& record);
    void flush(const Followed& spool);

    std::filesystem::path m_folder;
    Link& m_link;
    std::map<std::filesystem::path, Followed> m_spools;
    std::string m_records;
    std::string m_sentControl;
};

class SpoolReceiver {
public:
    explicit SpoolReceiver(std::filesystem::path folder) : m_folder(std::move(folder)) {}

    /// A `SpoolHeader`, `SpoolRecords` or `Control`. Throws `Error` if it cannot be written.
    void take(const Message& message);

private:
    std::filesystem::path m_folder;
    std::map<std::int64_t, SpoolAppender> m_spools;
};

} // namespace wg::remote
