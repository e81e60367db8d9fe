#include "core/import/chrome/chrome_flows.h"

#include "core/base/text.h"

#include <fmt/core.h>

#include <charconv>

namespace wg {
namespace {

FlowPhase flowPhaseOf(char phase) {
    if (phase == 't') {
        return FlowPhase::Step;
    }
    return phase == 's' ? FlowPhase::Start : FlowPhase::End;
}

Database& withPointTables(Database& database) {
    database.execute("PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF; BEGIN;"
                     "CREATE TABLE unbound(point INTEGER PRIMARY KEY, pid TEXT, tid TEXT, time INT, takes_next INT, "
                     "flow INT, phase INT, kind INT, event INT);"
                     "CREATE TABLE tracks(pid TEXT, tid TEXT, track INT, PRIMARY KEY(pid, tid, track))");
    return database;
}

/// Walks the events and the unbound points of each track together, both in time order.
class PointBinder {
public:
    explicit PointBinder(const Database& points)
        : m_next(points, "SELECT point, track, time, takes_next FROM unbound JOIN tracks USING (pid, tid) "
                         "ORDER BY track, time"),
          m_bind(points, "UPDATE unbound SET event = ? WHERE point = ?"), m_hasNext(m_next.step()) {}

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
    constexpr std::uint64_t kOddMultiplier = 0x9E3779B97F4A7C15;
    // A plain number is added as it is, so that flows stay in their order and their links are quick to store.
    const std::string_view id = raw("id");
    std::uint64_t number = 0;
    const auto [end, error] = std::from_chars(id.data(), id.data() + id.size(), number);
    const bool isNumber = error == std::errc() && end == id.data() + id.size();
    std::uint64_t scope = 0;
    for (const std::string_view part :
         {raw("cat"), raw("name"), raw("scope"), isNumber ? "" : id, raw("id2"), isLocal ? raw("pid") : ""}) {
        scope = scope * kOddMultiplier + std::hash<std::string_view>()(part);
    }
    return scope + (isNumber ? number : 0);
}

class ChromeFlows::UnboundPoints {
public:
    explicit UnboundPoints(const std::filesystem::path& file)
        : database(file, Database::Mode::Write),
          insert(withPointTables(database), "INSERT INTO unbound VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, NULL)") {}

    Database database;
    Statement insert;
};

ChromeFlows::ChromeFlows(const std::filesystem::path& scratchFolder, SessionWriter& writer, ChromeThreads& threads,
                         JsonValues& values)
    : m_unboundFile(scratchFolder / "unbound-points"), m_writer(writer), m_threads(threads), m_values(values),
      m_linker(scratchFolder / "flow-points", writer) {}

ChromeFlows::~ChromeFlows() = default;

void ChromeFlows::noteEvent(const JsonObject& source, EventId event, std::int64_t startNs) {
    m_lastEvent.id = event;
    m_lastEvent.startNs = startNs;
    const std::string_view pid = rawOf(source.members, "pid");
    const std::string_view tid = rawOf(source.members, "tid");
    if (m_lastEvent.place.first != pid || m_lastEvent.place.second != tid) {
        m_lastEvent.place = {std::string(pid), std::string(tid)};
    }
    addOwnPoint(source, startNs);
}

void ChromeFlows::noteStream(const JsonObject& work, TrackId track) {
    if (!m_streamPlaces.contains(track)) {
        m_streamPlaces.emplace(track, m_threads.keyOf(work));
    }
}

void ChromeFlows::addPoint(const JsonObject& point, char phase, std::int64_t timeNs) {
    const bool takesNext = phase == 'f' && rawOf(point.members, "bp") != R"("e")";
    add(point, {.flow = scopedIdOf(point), .phase = flowPhaseOf(phase), .timeNs = timeNs},
        takesNext ? Binding::NextEvent : Binding::EventAround);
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
        add(event,
            {.flow = std::hash<std::string_view>()(id),
             .phase = flowsIn ? phaseIfIn : FlowPhase::Start,
             .timeNs = startNs},
            Binding::EventAround);
    }
}

void ChromeFlows::add(const JsonObject& source, FlowPoint point, Binding binding) {
    const auto raw = [&](std::string_view key) { return rawOf(source.members, key); };
    point.kind = m_linker.numberOfKind(m_values.text(raw("cat").size() > 2 ? raw("cat") : raw("name")));
    if (m_lastEvent.id && m_lastEvent.startNs == point.timeNs && m_lastEvent.place.first == raw("pid") &&
        m_lastEvent.place.second == raw("tid")) {
        point.event = m_lastEvent.id;
        m_linker.add(point);
        return;
    }
    if (!m_unbound) {
        m_unbound = std::make_unique<UnboundPoints>(m_unboundFile);
    }
    const auto [pid, tid] = m_threads.keyOf(source);
    m_unbound->insert.run(pid, tid, point.timeNs, binding == Binding::NextEvent, point.flow, point.phase, point.kind);
}

void ChromeFlows::bindToEvents() {
    const Database& database = m_unbound->database;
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

void ChromeFlows::passOnUnbound() {
    enum : std::uint8_t { Flow, Phase, Time, Kind, BoundEvent };
    for (Statement row = m_unbound->database.prepare("SELECT flow, phase, time, kind, event FROM unbound");
         row.step();) {
        const MaybeInt event = row.maybeInteger(BoundEvent);
        m_linker.add({.flow = static_cast<std::uint64_t>(row.integer(Flow)),
                      .phase = static_cast<FlowPhase>(row.integer(Phase)),
                      .timeNs = row.integer(Time),
                      .kind = static_cast<std::uint32_t>(row.integer(Kind)),
                      .event = event ? std::optional(static_cast<EventId>(*event)) : std::nullopt});
    }
}

void ChromeFlows::finish() {
    if (m_unbound) {
        bindToEvents();
        passOnUnbound();
    }
    if (const std::int64_t left = m_linker.finish(); left > 0) {
        m_writer.report({Severity::Note, "unmatched_flows",
                         fmt::format("No link was made of {}, for lack of its other end or of an event at its place.",
                                     counted(left, "flow event")),
                         left});
    }
}

} // namespace wg
