#include "core/import/chrome/chrome_flows.h"

#include "core/base/text.h"

#include <fmt/core.h>

namespace wg {
namespace {

/// In the order that points of one time are taken.
enum class FlowPhase : std::uint8_t { Start, Step, End };

FlowPhase flowPhaseOf(char phase) {
    if (phase == 't') {
        return FlowPhase::Step;
    }
    return phase == 's' ? FlowPhase::Start : FlowPhase::End;
}

const Database& withPointTables(const Database& database) {
    database.execute("PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF; BEGIN;"
                     "CREATE TABLE points(id INTEGER PRIMARY KEY, flow INT, kind TEXT, phase INT, time INT, event INT);"
                     "CREATE TABLE unbound(point INTEGER PRIMARY KEY, pid TEXT, tid TEXT, time INT, takes_next INT);"
                     "CREATE TABLE tracks(pid TEXT, tid TEXT, track INT, PRIMARY KEY(pid, tid, track))");
    return database;
}

/// Walks the events and the unbound points of each track together, both in time order.
class PointBinder {
public:
    explicit PointBinder(const Database& points)
        : m_next(points, "SELECT point, track, time, takes_next FROM unbound JOIN tracks USING (pid, tid) "
                         "ORDER BY track, time"),
          m_bind(points, "UPDATE points SET event = ? WHERE id = ?"), m_hasNext(m_next.step()) {}

    void add(const StoredEvent& event) {
        if (isInstant(event.kind) && event.kind != EventKind::Mark) {
            return;
        }
        takePointsBefore(event.track, event.span.startNs, &event);
        if (std::exchange(m_track, event.track) != event.track) {
            m_open.clear();
        }
        closeBefore(event.span.startNs);
        m_open.push_back(event);
    }
    void finish() { takePointsBefore(std::numeric_limits<std::uint32_t>::max(), 0, nullptr); }

private:
    enum : std::uint8_t { Point, PointTrack, Time, TakesNext };

    void closeBefore(std::int64_t ns) {
        while (!m_open.empty() && m_open.back().span.endNs < ns) {
            m_open.pop_back();
        }
    }

    void takePointsBefore(auto track, std::int64_t ns, const StoredEvent* following) {
        const std::pair limit(static_cast<std::int64_t>(track), ns);
        for (; m_hasNext && std::pair(m_next.integer(PointTrack), m_next.integer(Time)) < limit;
             m_hasNext = m_next.step()) {
            const auto pointTrack = static_cast<TrackId>(m_next.integer(PointTrack));
            const std::int64_t timeNs = m_next.integer(Time);
            closeBefore(timeNs);
            const StoredEvent* event = !m_open.empty() ? &m_open.back() : nullptr;
            if (m_next.integer(TakesNext) != 0 && (event == nullptr || event->span.startNs != timeNs)) {
                event = following;
            }
            if (event != nullptr && event->track == pointTrack) {
                m_bind.run(event->id, m_next.integer(Point));
            }
        }
    }

    Statement m_next;
    Statement m_bind;
    bool m_hasNext;
    std::optional<TrackId> m_track;
    /// Outermost first.
    std::vector<StoredEvent> m_open;
};

} // namespace

std::uint64_t scopedIdOf(const JsonObject& event) {
    const auto raw = [&](std::string_view key) { return rawOf(event.members, key); };
    const bool isLocal = raw("id2").find(R"("local")") != std::string_view::npos;
    return std::hash<std::string>()(fmt::format("{}|{}|{}|{}{}|{}", raw("cat"), raw("name"), raw("scope"), raw("id"),
                                                raw("id2"), isLocal ? raw("pid") : ""));
}

struct ChromeFlows::Point {
    std::uint64_t flow = 0;
    FlowPhase phase = FlowPhase::Start;
    std::int64_t timeNs = 0;
    /// It belongs to the next event on its thread, not to the one around it.
    bool takesNext = false;
};

class ChromeFlows::Points {
public:
    explicit Points(const std::filesystem::path& file)
        : database(file, Database::Mode::Write),
          insert(withPointTables(database), "INSERT INTO points VALUES (?, ?, ?, ?, ?, ?)"),
          insertUnbound(database, "INSERT INTO unbound VALUES (?, ?, ?, ?, ?)") {}

    Database database;
    Statement insert;
    Statement insertUnbound;
    std::int64_t count = 0;
};

ChromeFlows::ChromeFlows(std::filesystem::path scratchFile, SessionWriter& writer, ChromeThreads& threads,
                         JsonValues& values)
    : m_scratchFile(std::move(scratchFile)), m_writer(writer), m_threads(threads), m_values(values) {}

ChromeFlows::~ChromeFlows() = default;

void ChromeFlows::noteEvent(const JsonObject& source, EventId event, std::int64_t startNs) {
    m_lastEvent.id = event;
    m_lastEvent.startNs = startNs;
    m_lastEvent.place.first = rawOf(source.members, "pid");
    m_lastEvent.place.second = rawOf(source.members, "tid");
    addOwnPoint(source, startNs);
}

void ChromeFlows::noteStream(const JsonObject& work, TrackId track) {
    if (!m_streamPlaces.contains(track)) {
        m_streamPlaces.emplace(track, m_threads.keyOf(work));
    }
}

void ChromeFlows::addPoint(const JsonObject& point, char phase, std::int64_t timeNs) {
    add(point, {.flow = scopedIdOf(point),
                .phase = flowPhaseOf(phase),
                .timeNs = timeNs,
                .takesNext = phase == 'f' && rawOf(point.members, "bp") != R"("e")"});
}

void ChromeFlows::addOwnPoint(const JsonObject& event, std::int64_t startNs) {
    const std::string_view id = rawOf(event.members, "bind_id");
    if (id.empty()) {
        return;
    }
    const bool flowsIn = rawOf(event.members, "flow_in") == "true";
    const bool flowsOut = rawOf(event.members, "flow_out") == "true";
    if (flowsIn || flowsOut) {
        const FlowPhase phaseIfIn = flowsOut ? FlowPhase::Step : FlowPhase::End;
        add(event, {.flow = std::hash<std::string_view>()(id),
                    .phase = flowsIn ? phaseIfIn : FlowPhase::Start,
                    .timeNs = startNs});
    }
}

void ChromeFlows::add(const JsonObject& source, const Point& point) {
    const auto raw = [&](std::string_view key) { return rawOf(source.members, key); };
    if (!m_points) {
        m_points = std::make_unique<Points>(m_scratchFile);
    }
    const bool isOfLastEvent = m_lastEvent.id && m_lastEvent.startNs == point.timeNs &&
                               m_lastEvent.place.first == raw("pid") && m_lastEvent.place.second == raw("tid");
    const std::int64_t id = ++m_points->count;
    const std::string_view kind = m_values.text(raw("cat").size() > 2 ? raw("cat") : raw("name"));
    m_points->insert.run(id, point.flow, kind, point.phase, point.timeNs,
                         isOfLastEvent ? m_lastEvent.id : std::nullopt);
    if (!isOfLastEvent) {
        const auto [pid, tid] = m_threads.keyOf(source);
        m_points->insertUnbound.run(id, pid, tid, point.timeNs, point.takesNext);
    }
}

void ChromeFlows::bindToEvents() {
    const Database& database = m_points->database;
    std::vector<TrackId> tracks;
    Statement insertTrack = database.prepare("INSERT INTO tracks VALUES (?, ?, ?)");
    std::set<ChromeThreads::Key> places;
    for (auto row = database.prepare("SELECT DISTINCT pid, tid FROM unbound"); row.step();) {
        if (const ChromeThreads::Thread* thread = m_threads.find(*places.emplace(row.text(0), row.text(1)).first)) {
            insertTrack.run(row.text(0), row.text(1), tracks.emplace_back(thread->track));
        }
    }
    for (const auto& [track, place] : m_streamPlaces) {
        if (places.contains(place)) {
            insertTrack.run(place.first, place.second, tracks.emplace_back(track));
        }
    }
    if (!tracks.empty()) {
        PointBinder binder(database);
        m_writer.forEachByTrack(tracks, [&](const StoredEvent& event) { binder.add(event); });
        binder.finish();
    }
}

void ChromeFlows::addLinks() {
    enum : std::uint8_t { Flow, Kind, Phase, BoundEvent };
    // An id may be used again once its flow has ended. One that starts only once starts there, whatever the clocks say.
    Statement row = m_points->database.prepare(
        fmt::format("SELECT flow, kind, phase, event FROM points "
                    "ORDER BY flow, phase != {0} OR sum(phase = {0}) OVER (PARTITION BY flow) != 1, time, phase",
                    indexOf(FlowPhase::Start)));
    MaybeInt flow;
    std::optional<EventId> previous;
    bool isPreviousLinked = false;
    std::int64_t linkedPoints = 0;
    while (row.step()) {
        const auto phase = static_cast<FlowPhase>(row.integer(Phase));
        if (std::exchange(flow, row.integer(Flow)) != row.integer(Flow) || phase == FlowPhase::Start) {
            previous.reset();
        }
        if (!row.isNull(BoundEvent)) {
            const auto event = static_cast<EventId>(row.integer(BoundEvent));
            if (previous) {
                m_writer.addLink({.from = *previous, .to = event, .kind = std::string(row.text(Kind))});
                linkedPoints += isPreviousLinked ? 1 : 2;
            }
            isPreviousLinked = previous.has_value();
            previous = event;
        }
        if (phase == FlowPhase::End) {
            previous.reset();
        }
    }
    if (const std::int64_t left = m_points->count - linkedPoints; left > 0) {
        m_writer.report({Severity::Note, "unmatched_flows",
                         fmt::format("No link was made of {}, for lack of its other end or of an event at its place.",
                                     counted(left, "flow event")),
                         left});
    }
}

void ChromeFlows::finish() {
    if (m_points) {
        bindToEvents();
        addLinks();
    }
}

} // namespace wg
