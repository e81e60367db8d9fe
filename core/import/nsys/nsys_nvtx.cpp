#include "core/import/nsys/nsys_nvtx.h"

#include "core/import/common/range_matcher.h"
#include "core/import/nsys/nsys_payloads.h"
#include "core/import/nsys/nsys_python_samples.h"
#include "core/import/nsys/nsys_tables.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace wg {
namespace {

/// By ENUM_NSYS_EVENT_TYPE. The "text" types come from NVTXT files that were merged into the report.
namespace nvtx_type {

constexpr std::int64_t kCategory = 33;
constexpr std::int64_t kMark = 34;
constexpr std::int64_t kThreadName = 39;
constexpr std::int64_t kPushPop = 59;
constexpr std::int64_t kStartEnd = 60;
constexpr std::int64_t kTextCategory = 64;
constexpr std::int64_t kTextMark = 65;
constexpr std::int64_t kTextPushPop = 70;
constexpr std::int64_t kTextStartEnd = 71;
constexpr std::int64_t kDomain = 75;

} // namespace nvtx_type

std::optional<EventKind> kindOfNvtxType(std::int64_t type) {
    switch (type) {
    case nvtx_type::kMark:
    case nvtx_type::kTextMark: return EventKind::Mark;
    case nvtx_type::kPushPop:
    case nvtx_type::kStartEnd:
    case nvtx_type::kTextPushPop:
    case nvtx_type::kTextStartEnd: return EventKind::Range;
    default: return std::nullopt;
    }
}

/// What both passes over the table need.
struct NvtxColumns {
    explicit NvtxColumns(ForeignTable& table)
        : type(table.column("eventType")), thread(table.column("globalTid")), domain(table.column("domainId")),
          category(table.column("category")), text(table.column("text")), textId(table.column("textId")) {}

    Column type, thread, domain, category, text, textId;
};

/// The names that a program registered. Their rows may come after the events that use them.
class NvtxRegistry {
public:
    explicit NvtxRegistry(NsysImport& job) {
        ForeignTable table = job.table(nsys_table::kNvtx);
        const NvtxColumns columns(table);
        const auto nameIn = [&](const ForeignRow& row) {
            const std::string_view text = row.text(columns.text);
            return text.empty() ? job.strings.text(row.maybeInteger(columns.textId)) : std::string(text);
        };
        job.rows.forEachUncounted(table, [&](const ForeignRow& row) {
            const GlobalId thread = globalIdIn(row, columns.thread);
            switch (row.integer(columns.type)) {
            case nvtx_type::kDomain: m_domains[{thread.process(), row.integer(columns.domain)}] = nameIn(row); break;
            case nvtx_type::kCategory:
            case nvtx_type::kTextCategory:
                m_categories[{thread.process(), row.integer(columns.domain), row.integer(columns.category)}] =
                    nameIn(row);
                break;
            case nvtx_type::kThreadName:
                job.writer.nameThread({job.processes.of(thread).process(), thread.thread()}, nameIn(row));
                break;
            default: break;
            }
        });
    }

    [[nodiscard]] std::string domainName(GlobalId thread, std::int64_t domain) const {
        if (const auto found = m_domains.find({thread.process(), domain}); found != m_domains.end()) {
            return found->second;
        }
        return domain == 0 ? "" : fmt::format("domain {}", domain);
    }

    /// Its name, or else its number.
    [[nodiscard]] ArgumentValue category(GlobalId thread, std::int64_t domain, std::int64_t number) const {
        const auto found = m_categories.find({thread.process(), domain, number});
        return found != m_categories.end() ? ArgumentValue(std::string_view(found->second)) : number;
    }

private:
    std::map<std::pair<GlobalId, std::int64_t>, std::string> m_domains;
    std::map<std::tuple<GlobalId, std::int64_t, std::int64_t>, std::string> m_categories;
};

class NvtxReader {
public:
    explicit NvtxReader(NsysImport& job)
        : m_job(job), m_registry(job), m_table(job.table(nsys_table::kNvtx)), m_columns(m_table),
          m_start(m_table.column("start")), m_end(m_table.column("end")), m_colour(m_table.column("color")),
          m_payloads(job, m_table), m_pythonSamples(job), m_openRanges(job.writer) {}

    void run() {
        m_job.rows.forEach(m_table, [this](const ForeignRow& row) { read(row); });
        m_openRanges.finish(m_job.writer.lastEndNs().value_or(0));
        m_payloads.finish();
        m_pythonSamples.finish();
    }

private:
    /// Nothing for the domain of Python samples.
    std::optional<TrackId> trackOf(GlobalId thread, std::int64_t domain) {
        const auto [track, isNew] = m_tracks.try_emplace({thread, domain});
        if (isNew) {
            if (const std::string name = m_registry.domainName(thread, domain); name != kPythonSampleDomain) {
                track->second = m_job.processes.threadTrack(thread, name);
            }
        }
        return track->second;
    }

    NameId nameOf(EventKind kind, const ForeignRow& row) {
        const std::string_view text = row.text(m_columns.text);
        return text.empty() ? m_job.names.annotation(kind, row.maybeInteger(m_columns.textId), m_arguments)
                            : m_job.names.annotation(kind, text, m_arguments);
    }

    void read(const ForeignRow& row) {
        const std::optional<EventKind> kind = kindOfNvtxType(row.integer(m_columns.type));
        if (!kind) {
            return;
        }
        const MaybeInt startNs = row.maybeInteger(m_start);
        if (!startNs) {
            m_job.writer.addUntimed(*kind);
            return;
        }
        const GlobalId thread = globalIdIn(row, m_columns.thread);
        const std::int64_t domain = row.integer(m_columns.domain);
        const std::optional<TrackId> track = trackOf(thread, domain);
        if (!track) {
            m_pythonSamples.add(thread, *startNs, m_payloads.structures(row, domain));
            return;
        }

        m_arguments.clear();
        Event event{.kind = *kind, .span = {*startNs, *startNs}, .track = *track, .name = nameOf(*kind, row)};
        if (!row.isNull(m_colour)) {
            event.value = row.uint32(m_colour);
        }
        if (const std::int64_t category = row.integer(m_columns.category); category != 0) {
            m_arguments.add("category", m_registry.category(thread, domain, category));
        }
        m_payloads.addTo(m_arguments, row, domain);

        if (kind == EventKind::Range) {
            if (row.isNull(m_end)) {
                m_openRanges.addNeverClosed({.event = event, .arguments = m_arguments});
                return;
            }
            event.span.endNs = row.integer(m_end);
        }
        m_job.writer.add(event, m_arguments);
    }

    NsysImport& m_job;
    NvtxRegistry m_registry;
    ForeignTable m_table;
    NvtxColumns m_columns;
    Column m_start, m_end, m_colour;
    NsysPayloadColumns m_payloads;
    NsysPythonSamples m_pythonSamples;
    RangeMatcher m_openRanges;
    std::map<std::pair<GlobalId, std::int64_t>, std::optional<TrackId>> m_tracks;
    Arguments m_arguments;
};

} // namespace

void readNsysNvtx(NsysImport& job) {
    NvtxReader(job).run();
}

} // namespace wg
