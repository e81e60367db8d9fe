#include "core/import/chrome/trace_event_stream.h"

namespace wg {
namespace {

using namespace std::string_view_literals;

/// NULs are what a crash leaves at the end of a file.
constexpr std::string_view kBlanks = " \r\n\t\0"sv;
constexpr std::string_view kBlanksAndCommas = " \r\n\t\0,"sv;
constexpr std::size_t kLongestEventBytes = std::size_t{32} << 20U;
/// Enough for any key or number that is looked for.
constexpr std::size_t kLookaheadBytes = 64;
constexpr std::size_t kListedLosses = 10;

/// Where the "[" of a bare array of events is, whatever was printed above it.
std::size_t findBareArray(std::string_view head) {
    const std::size_t phase = head.find(R"("ph")");
    if (phase == std::string_view::npos || head.find(R"("traceEvents")") < phase) {
        return std::string_view::npos;
    }
    std::size_t brace = head.find('{');
    // Some writers start with an empty object, so that each event can follow a comma.
    while (brace < phase && head.find_first_not_of(kBlanks, brace + 1) != head.find_first_of("\"}", brace)) {
        brace = head.find('{', brace + 1);
    }
    const std::size_t before =
        brace > 0 && brace < phase ? head.find_last_not_of(kBlanks, brace - 1) : std::string_view::npos;
    return before != std::string_view::npos && head[before] == '[' ? before : std::string_view::npos;
}

} // namespace

bool looksLikeChromeTrace(std::string_view head) {
    // The events can come after a long header, so its usual keys count too.
    constexpr auto kKeys =
        std::to_array<std::string_view>({R"("traceEvents")", R"("deviceProperties")", R"("distributedInfo")",
                                         R"("displayTimeUnit")", R"("stackFrames")", R"("otherData")"});
    return findBareArray(head) != std::string_view::npos || std::ranges::any_of(kKeys, [head](std::string_view key) {
               return head.find(key) != std::string_view::npos;
           });
}

TraceEventStream::TraceEventStream(const std::filesystem::path& path, const Progress& progress, std::size_t chunkBytes)
    : m_file(path), m_progress(progress), m_chunkBytes(chunkBytes) {}

bool TraceEventStream::readMore() {
    const std::size_t kept = m_text.size();
    if (kept >= kLongestEventBytes) {
        return false;
    }
    m_progress(Stage::Reading, m_file.shareRead());
    std::ranges::copy(m_text, m_buffer.begin());
    // Doubling keeps the rescans of one long event linear.
    m_buffer.resize(std::max(m_buffer.size(), kept + std::max(m_chunkBytes, kept)));
    const std::size_t got = m_file.read(std::span(m_buffer).subspan(kept));
    m_text = std::string_view(m_buffer).substr(0, kept + got);
    m_bytesRead += static_cast<std::int64_t>(got);

    std::string ending;
    for (std::string_view added = m_text.substr(kept);
         ending.size() < 2 && added.find_last_not_of(kBlanks) != std::string_view::npos; added.remove_suffix(1)) {
        added = added.substr(0, added.find_last_not_of(kBlanks) + 1);
        ending.insert(ending.begin(), added.back());
    }
    m_ending += ending;
    m_ending.erase(0, std::max<std::size_t>(m_ending.size(), 2) - 2);
    return got > 0;
}

char TraceEventStream::peekPast(std::string_view skipped) {
    do {
        m_text.remove_prefix(std::min(m_text.find_first_not_of(skipped), m_text.size()));
    } while (m_text.empty() && readMore());
    return m_text.empty() ? '\0' : m_text.front();
}

char TraceEventStream::seek(std::string_view wanted) {
    do {
        m_text.remove_prefix(std::min(m_text.find_first_of(wanted), m_text.size()));
    } while (m_text.empty() && readMore());
    return m_text.empty() ? '\0' : m_text.front();
}

bool TraceEventStream::takeKey(std::string_view quotedKey) {
    while (m_text.size() < kLookaheadBytes && readMore()) {
    }
    const std::size_t colon =
        m_text.starts_with(quotedKey) ? m_text.find_first_not_of(kBlanks, quotedKey.size()) : m_text.size();
    if (colon >= m_text.size() || m_text[colon] != ':') {
        return false;
    }
    m_text.remove_prefix(colon + 1);
    peekPast(kBlanks);
    return true;
}

bool TraceEventStream::takeObject() {
    ScanResult result = scanObject(m_text, m_object);
    while (result == ScanResult::NeedsMore && readMore()) {
        result = scanObject(m_text, m_object);
    }
    return result == ScanResult::Read;
}

bool TraceEventStream::takeSection(const Visitor& visitor) {
    if (takeKey(R"("baseTimeNanoseconds")")) {
        while (m_text.size() < kLookaheadBytes && readMore()) {
        }
        const std::string_view number = m_text.substr(0, m_text.find_first_not_of("0123456789,."));
        visitor.onBaseTime(number.substr(0, number.find_last_not_of(',') + 1));
    } else if (takeKey(R"("cuda_driver_version")")) {
        visitor.onDriverCudaVersion(m_text.substr(0, m_text.find_first_not_of("0123456789")));
    } else if (takeKey(R"("host_name")")) {
        constexpr std::size_t kLongestHostNameBytes = 256;
        while (m_text.size() < kLongestHostNameBytes && readMore()) {
        }
        if (const std::size_t end = m_text.substr(0, kLongestHostNameBytes).find('"', 1);
            m_text.starts_with('"') && end != std::string_view::npos) {
            visitor.onHostName(m_text.substr(1, end - 1));
        }
    } else if (takeKey(R"("distributedInfo")")) {
        if (m_text.starts_with('{') && takeObject()) {
            visitor.onDistributedInfo(m_object);
        }
    } else if (takeKey(R"("deviceProperties")") || takeKey(R"("computeProperties")")) {
        while (peekPast("[, \r\n\t") == '{' && takeObject()) {
            visitor.onDevice(m_object);
        }
    } else {
        return false;
    }
    return true;
}

void TraceEventStream::deliver(const Visitor& visitor) {
    m_faults.repairedEvents += m_object.wasRepaired ? 1 : 0;
    visitor.onEvent(m_object);
}

bool TraceEventStream::recover(const Visitor& visitor) {
    const std::int64_t lostAt = m_bytesRead - std::ssize(m_text);
    std::int64_t lost = 0;
    bool isFound = false;
    bool isPastEvents = false;
    m_text.remove_prefix(1);
    for (char next = seek("{\""); next != '\0' && !isFound && !isPastEvents; next = isFound ? next : seek("{\"")) {
        if (next == '"' && takeKey(R"("ph")")) {
            ++lost;
        } else if (next == '"' && takeSection(visitor)) {
            isPastEvents = true;
        } else if (next == '{' && takeObject()) {
            // Without a phase it was only a part of the lost event.
            isFound = !rawOf(m_object.members, "ph").empty();
        } else {
            m_text.remove_prefix(1);
        }
    }
    m_faults.isCut = !isFound && !isPastEvents && m_ending != "]}" && m_ending != "\"}" &&
                     !(m_isBareArray && m_ending.ends_with(']'));
    if (const std::int64_t whole = std::max<std::int64_t>(lost, 1) - (m_faults.isCut ? 1 : 0); whole > 0) {
        m_faults.lostEvents += whole;
        if (m_faults.lostAt.size() < kListedLosses) {
            m_faults.lostAt.push_back(lostAt);
        }
    }
    if (isFound) {
        deliver(visitor);
    }
    return isFound;
}

void TraceEventStream::readEvents(const Visitor& visitor) {
    m_faults.hasEvents = true;
    m_text.remove_prefix(1);
    // A bracket ends the events only if no further one follows, as it does where files were joined.
    for (char next = peekPast(kBlanksAndCommas); next != ']' || (next = peekPast("][, \r\n\t")) == '{';
         next = peekPast(kBlanksAndCommas)) {
        if (next == '\0') {
            // The format lets a bare array go without its closing bracket.
            m_faults.isCut = !m_isBareArray;
            return;
        }
        if (next == '{' && takeObject()) {
            deliver(visitor);
        } else if (!recover(visitor)) {
            return;
        }
    }
}

TraceEventStream::Faults TraceEventStream::read(const Visitor& visitor) {
    constexpr std::size_t kHeadBytes = 65536;
    while (m_text.size() < kHeadBytes && readMore()) {
    }
    if (const std::size_t bracket = findBareArray(m_text); bracket != std::string_view::npos) {
        m_isBareArray = true;
        m_text.remove_prefix(bracket);
        readEvents(visitor);
    }
    // The rest of the header is never parsed, so no fault in it matters, and none of it can reach the session.
    while (seek("\"") != '\0') {
        if (takeKey(R"("traceEvents")")) {
            if (m_text.starts_with('[')) {
                readEvents(visitor);
            }
        } else if (m_faults.hasEvents && takeKey(R"("ph")")) {
            ++m_faults.strayEvents;
        } else if (!takeSection(visitor)) {
            m_text.remove_prefix(1);
        }
    }
    m_faults.isCut = m_faults.isCut || m_file.isBroken();
    m_faults.hasPackedTail = m_file.hasTail();
    return m_faults;
}

} // namespace wg
