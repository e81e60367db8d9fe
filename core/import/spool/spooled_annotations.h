#pragma once

#include "collector/spool/reader.h"
#include "core/import/common/cupti_events.h"
#include "core/import/common/range_matcher.h"

#include <chrono>
#include <deque>

namespace wg {

/// The NVTX ranges and marks of one process, with their payloads and categories as arguments.
class SpooledAnnotations {
public:
    SpooledAnnotations(SessionWriter& writer, CuptiEvents& events) : m_writer(writer), m_events(events) {}

    /// An `Annotation`, `RangePop`, `RangeEnd` or `CategoryName`.
    void take(const spool::Record& record);
    /// An event whose category has no name waits a moment for one. Call this after each poll.
    void releaseOverdue();
    /// Adds the pushed ranges that have not been popped yet, as far as `untilNs`.
    void listOpenRanges(std::int64_t untilNs, std::vector<Event>& ranges) const;
    /// Ranges that are still open run until `untilNs`.
    void finish(std::int64_t untilNs, std::uint32_t pid);

    [[nodiscard]] std::int64_t lastNs() const { return m_lastNs; }

private:
    using Clock = std::chrono::steady_clock;
    /// A thread and a domain.
    using RangeStackId = std::pair<std::uint32_t, std::uint64_t>;

    struct Category {
        std::uint32_t domain = 0;
        /// 0 is none.
        std::uint32_t number = 0;

        auto operator<=>(const Category&) const = default;
    };

    /// Its category is not yet among its arguments.
    struct Annotated {
        Event event;
        Arguments arguments;
        Category category;
        /// The id of a started range, whose end is matched later.
        std::optional<std::uint64_t> startedRange;
    };

    struct Waiting {
        Annotated annotated;
        Clock::time_point deadline;
    };

    void takeAnnotation(const spool::Record& record);
    void takePop(const spool::Record& record);
    void takeEnd(const spool::Record& record);
    /// `fixedBytes` is the size of the record's own struct.
    Category readDetails(const spool::Record& record, std::size_t fixedBytes, Arguments& arguments);
    NameId nameOf(EventKind kind, std::string_view text, Arguments& arguments);
    void addCategory(Category category, Arguments& arguments) const;
    void storeOrHold(Annotated&& annotated);
    void store(Annotated&& annotated);
    void releaseOldest();

    SessionWriter& m_writer;
    CuptiEvents& m_events;
    RangeMatcher m_ranges{m_writer};
    std::map<RangeStackId, std::vector<Annotated>> m_stacks;
    std::map<Category, std::string> m_categoryNames;
    std::deque<Waiting> m_waiting;
    std::size_t m_waitingBytes = 0;
    std::int64_t m_lostValues = 0;
    std::int64_t m_lastNs = 0;
};

} // namespace wg
