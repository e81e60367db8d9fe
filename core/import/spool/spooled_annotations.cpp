#include "core/import/spool/spooled_annotations.h"

#include "core/base/text.h"
#include "core/import/common/pytorch_nvtx.h"
#include "core/import/spool/spooled_values.h"
#include "core/model/cuda_terms.h"

namespace wg {
namespace {

/// A stored argument cannot be changed, but a live timeline should not lag either.
constexpr std::chrono::seconds kWaitForCategoryName{1};
constexpr std::size_t kMaxBytesWaitingForNames = std::size_t{8} << 20U;

} // namespace

void SpooledAnnotations::take(const spool::Record& record) {
    switch (record.type) {
    case spool::RecordType::Annotation: takeAnnotation(record); break;
    case spool::RecordType::RangePop: takePop(record); break;
    case spool::RecordType::RangeEnd: takeEnd(record); break;
    case spool::RecordType::CategoryName: {
        const auto name = record.as<spool::CategoryName>();
        if (!record.text.empty()) {
            m_categoryNames[{.domain = name.domain, .number = name.category}] = record.text;
        }
        break;
    }
    default: break;
    }
}

SpooledAnnotations::Category SpooledAnnotations::readDetails(const spool::Record& record, std::size_t fixedBytes,
                                                             Arguments& arguments) {
    spool::AnnotationDetails details;
    if (record.fixed.size() < fixedBytes + sizeof(details)) {
        return {};
    }
    std::memcpy(static_cast<void*>(&details), record.fixed.data() + fixedBytes, sizeof(details));
    const bool isWhole = addSpooledValues(record.fixed.substr(fixedBytes + sizeof(details)), arguments);
    m_lostValues = saturatingAdd(m_lostValues, std::int64_t{details.lostValues} + (isWhole ? 0 : 1));
    return {.domain = details.domain, .number = details.category};
}

NameId SpooledAnnotations::nameOf(EventKind kind, std::string_view text, Arguments& arguments) {
    const std::string_view name = kind == EventKind::Range ? splitPyTorchNvtx(text, arguments) : text;
    return m_writer.name(kind, name.empty() ? kUnnamed : name);
}

void SpooledAnnotations::takeAnnotation(const spool::Record& record) {
    const auto annotation = record.as<spool::Annotation>();
    m_lastNs = std::max(m_lastNs, annotation.timeNs);
    const std::string_view domain = record.text.substr(0, annotation.domainBytes);
    const EventKind kind = annotation.kind == spool::AnnotationKind::Mark ? EventKind::Mark : EventKind::Range;
    Annotated annotated;
    annotated.event = {.kind = kind,
                       .span = {annotation.timeNs, annotation.timeNs},
                       .track = m_events.threadTrack(annotation.thread, domain),
                       .name = nameOf(kind, record.text.substr(domain.size()), annotated.arguments),
                       .value = annotation.hasColour != 0 ? MaybeInt(annotation.argb) : std::nullopt};
    annotated.category = readDetails(record, sizeof(annotation), annotated.arguments);
    switch (annotation.kind) {
    case spool::AnnotationKind::Push:
        m_stacks[{annotation.thread, annotation.id}].push_back(std::move(annotated));
        break;
    case spool::AnnotationKind::Start: annotated.startedRange = annotation.id; [[fallthrough]];
    case spool::AnnotationKind::Mark: storeOrHold(std::move(annotated)); break;
    }
}

void SpooledAnnotations::takePop(const spool::Record& record) {
    const auto pop = record.as<spool::RangePop>();
    std::vector<Annotated>& stack = m_stacks[{pop.thread, pop.domain}];
    if (stack.empty()) {
        m_ranges.addEndWithoutStart();
        return;
    }
    m_lastNs = std::max(m_lastNs, pop.timeNs);
    Annotated& range = stack.back();
    range.event.span.endNs = pop.timeNs;
    Arguments later;
    if (!record.text.empty()) {
        range.event.name = nameOf(EventKind::Range, record.text, later);
    }
    if (const Category category = readDetails(record, sizeof(pop), later); category.number != 0) {
        range.category = category;
    }
    range.arguments.update(later);
    storeOrHold(std::move(range));
    stack.pop_back();
}

void SpooledAnnotations::takeEnd(const spool::Record& record) {
    const auto spooled = record.as<spool::RangeEnd>();
    m_lastNs = std::max(m_lastNs, spooled.timeNs);
    RangeEnd end{.ns = spooled.timeNs};
    if (!record.text.empty()) {
        end.newName = nameOf(EventKind::Range, record.text, end.arguments);
    }
    addCategory(readDetails(record, sizeof(spooled), end.arguments), end.arguments);
    m_ranges.end(spooled.id, end);
}

void SpooledAnnotations::addCategory(Category category, Arguments& arguments) const {
    constexpr std::string_view kKey = "category";
    if (category.number == 0) {
        return;
    }
    if (const auto name = m_categoryNames.find(category); name != m_categoryNames.end()) {
        addUnderFreeKey(kKey, std::string_view(name->second), arguments);
    } else {
        addUnderFreeKey(kKey, std::int64_t{category.number}, arguments);
    }
}

void SpooledAnnotations::storeOrHold(Annotated&& annotated) {
    if (annotated.category.number == 0 || m_categoryNames.contains(annotated.category)) {
        store(std::move(annotated));
        return;
    }
    m_waitingBytes += sizeof(Waiting) + annotated.arguments.sizeBytes();
    m_waiting.push_back({.annotated = std::move(annotated), .deadline = Clock::now() + kWaitForCategoryName});
    while (m_waitingBytes > kMaxBytesWaitingForNames) {
        releaseOldest();
    }
}

void SpooledAnnotations::store(Annotated&& annotated) {
    addCategory(annotated.category, annotated.arguments);
    if (annotated.startedRange) {
        m_ranges.start(*annotated.startedRange,
                       {.event = annotated.event, .arguments = std::move(annotated.arguments)});
    } else {
        m_writer.add(annotated.event, annotated.arguments);
    }
}

void SpooledAnnotations::releaseOldest() {
    Annotated oldest = std::move(m_waiting.front().annotated);
    m_waiting.pop_front();
    m_waitingBytes -= sizeof(Waiting) + oldest.arguments.sizeBytes();
    store(std::move(oldest));
}

void SpooledAnnotations::releaseOverdue() {
    const Clock::time_point now = Clock::now();
    while (!m_waiting.empty() && m_waiting.front().deadline <= now) {
        releaseOldest();
    }
}

void SpooledAnnotations::listOpenRanges(std::int64_t untilNs, std::vector<Event>& ranges) const {
    for (const auto& stack : m_stacks) {
        for (const Annotated& pushed : stack.second) {
            Event& range = ranges.emplace_back(pushed.event);
            range.kind = EventKind::OpenRange;
            range.span.endNs = untilNs;
        }
    }
}

void SpooledAnnotations::finish(std::int64_t untilNs, std::uint32_t pid) {
    while (!m_waiting.empty()) {
        releaseOldest();
    }
    for (auto& stack : m_stacks) {
        for (Annotated& range : stack.second) {
            addCategory(range.category, range.arguments);
            m_ranges.addNeverClosed({.event = range.event, .arguments = std::move(range.arguments)});
        }
    }
    m_ranges.finish(untilNs, fmt::format(" in process {}", pid));
    if (m_lostValues > 0) {
        m_writer.report({.severity = Severity::Warning,
                         .code = "nvtx_payloads",
                         .message = fmt::format("Left out: {} in process {}, of a type that is not registered or not "
                                                "supported, outside the payload, or too large. The events were kept.",
                                                counted(m_lostValues, "NVTX payload value"), pid),
                         .count = m_lostValues});
    }
}

} // namespace wg
