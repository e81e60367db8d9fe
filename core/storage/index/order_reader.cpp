#include "core/storage/index/order_reader.h"

#include <algorithm>

namespace wg {

OrderReader::OrderReader(const Database& database, const Catalog& catalog, const IndexTop& index)
    : m_database(database), m_catalog(catalog), m_index(index),
      m_selectPage(database, "SELECT events FROM wg_index_pages WHERE page = ?"),
      m_selectNodes(database, "SELECT start_ns, end_ns, call_min, call_max, gpu_min, gpu_max FROM wg_index_nodes WHERE "
                              "key BETWEEN ? AND ?"),
      m_selectTotals(database, "SELECT totals FROM wg_index_nodes WHERE key = ?") {}

std::span<const IndexEntry> OrderReader::load(std::int64_t page) {
    if (m_loadedPage != page) {
        m_loadedPage.reset();
        m_entries.resize(
            static_cast<std::size_t>(std::min(m_index.pageEvents, m_index.events - page * m_index.pageEvents)));
        const Statement::Use use(m_selectPage);
        VarintReader in(m_selectPage.with(page).step() ? m_selectPage.blob(0) : Bytes());
        const std::size_t nameCount = m_catalog.names.size();
        const std::size_t trackCount = m_catalog.tracks.size();
        for (EntryCodec codec; IndexEntry & entry : m_entries) {
            codec.read(in, nameCount, trackCount, entry);
        }
        m_loadedPage = page;
    }
    return m_entries;
}

IndexEntry OrderReader::at(std::int64_t position) {
    return load(position / m_index.pageEvents)[static_cast<std::size_t>(position % m_index.pageEvents)];
}

std::vector<NameTotal> OrderReader::totalsOf(const OrderNode& node) {
    std::vector<NameTotal> totals;
    if (node.level == 0) {
        return totals;
    }
    const Statement::Use use(m_selectTotals);
    VarintReader in(m_selectTotals.with(OrderNode::keyOf(node.level, node.number)).step() ? m_selectTotals.blob(0)
                                                                                          : Bytes());
    const auto number = [&in] { return static_cast<std::int64_t>(in.nextBelow(std::uint64_t{1} << 63U)); };
    while (!in.atEnd()) {
        const std::uint64_t head = in.nextBelow(m_catalog.names.size() * kEventKindCount);
        const auto events = static_cast<std::int64_t>(
            in.nextBelow(static_cast<std::uint64_t>(node.endPosition - node.firstPosition) + 1));
        totals.push_back({static_cast<NameId>(head / kEventKindCount), static_cast<EventKind>(head % kEventKindCount),
                          events, number(), number()});
    }
    return totals;
}

OrderReader::Siblings OrderReader::siblings(int level, std::int64_t first, std::int64_t nodeEvents) {
    constexpr std::size_t kMostCached = 256;
    const std::int64_t key = OrderNode::keyOf(level, first);
    if (const auto found = m_siblings.find(key); found != m_siblings.end()) {
        return found->second;
    }
    const Statement::Use use(m_selectNodes);
    Statement& row = m_selectNodes.with(key, key + kOrderFanOut - 1);
    const auto bounds = [&row](int column) {
        return CorrelationBounds{static_cast<std::uint32_t>(row.integer(column)),
                                 static_cast<std::uint32_t>(row.integer(column + 1))};
    };
    std::vector<OrderNode> nodes;
    for (std::int64_t number = first; number < first + kOrderFanOut && number * nodeEvents < m_index.events; ++number) {
        if (!row.step()) {
            throwDamagedIndex();
        }
        nodes.push_back({level,
                         number,
                         number * nodeEvents,
                         std::min((number + 1) * nodeEvents, m_index.events),
                         {row.integer(0), row.integer(1)},
                         bounds(2),
                         bounds(4)});
    }
    if (m_siblings.size() == kMostCached) {
        m_siblings.clear();
    }
    return m_siblings[key] = std::make_shared<const std::vector<OrderNode>>(std::move(nodes));
}

bool OrderReader::walkSiblings(int level, std::int64_t first, std::int64_t nodeEvents, Direction direction,
                               const NodeVisitor& visit) {
    m_database.throwIfCancelled();
    const Siblings nodes = siblings(level, first, nodeEvents);
    const auto goesOn = [&](const OrderNode& node) {
        const Step step = visit(node);
        return step == Step::Enter && level > 0
                   ? walkSiblings(level - 1, node.number * kOrderFanOut, nodeEvents / kOrderFanOut, direction, visit)
                   : step != Step::Stop;
    };
    return direction == Direction::Earlier ? std::all_of(nodes->rbegin(), nodes->rend(), goesOn)
                                           : std::ranges::all_of(*nodes, goesOn);
}

void OrderReader::walk(Direction direction, const NodeVisitor& visit) {
    int level = 0;
    std::int64_t nodeEvents = m_index.pageEvents;
    for (; nodeEvents < m_index.events; nodeEvents *= kOrderFanOut) {
        ++level;
    }
    walkSiblings(level, 0, nodeEvents, direction, visit);
}

std::int64_t OrderReader::positionOf(TimeSpan span, EventId id) {
    // The tree narrows it down to the pages that hold this start; only ties make that more than one.
    std::int64_t low = 0;
    std::int64_t high = 0;
    for (const bool isLow : {true, false}) {
        walk(Direction::Earlier, [&](const OrderNode& node) {
            if (isLow ? node.span.startNs >= span.startNs : node.span.startNs > span.startNs) {
                return Step::Skip;
            }
            (isLow ? low : high) = isLow ? node.firstPosition : node.endPosition;
            return node.level == 0 ? Step::Stop : Step::Enter;
        });
    }
    while (low < high) {
        const std::int64_t middle = low + (high - low) / 2;
        if (const IndexEntry other = at(middle); comesBefore(other.span, other.id, span, id)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

std::vector<EventId> OrderReader::partnersOf(const Event& event) {
    std::vector<EventId> partners;
    const bool wantsGpuWork = isApiCall(event.kind);
    const ProcessId process = m_catalog.track(event.track).process;
    walk(Direction::Later, [&](const OrderNode& node) {
        if (!(wantsGpuWork ? node.gpuWork : node.calls).holds(event.correlation)) {
            return Step::Skip;
        }
        for (const IndexEntry& other : node.level == 0 ? entriesOf(node) : std::span<const IndexEntry>()) {
            if (other.correlation == event.correlation &&
                (wantsGpuWork ? isGpuWork(other.kind) : isApiCall(other.kind)) &&
                m_catalog.track(other.track).process == process) {
                partners.push_back(other.id);
                // A runtime call and the driver call inside it can share a correlation. The outer one is the user's.
                if (!wantsGpuWork) {
                    return Step::Stop;
                }
            }
        }
        return Step::Enter;
    });
    return partners;
}

} // namespace wg
