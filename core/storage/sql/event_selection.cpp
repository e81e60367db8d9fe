#include "core/storage/sql/event_selection.h"

#include <algorithm>

namespace wg::sql {
namespace {

constexpr std::int64_t kNodeCost = 2;
/// A page that is still decoded is this much cheaper.
constexpr std::int64_t kCheaperWhenLoaded = 10;
/// In time order a pass reads only the pages that it needs, so passes can be short.
constexpr std::size_t kMostHeldByStart = 16'384;

/// The tree knows the correlations of calls and of GPU work only.
std::optional<CorrelationBounds> correlationsOf(const OrderNode& node, const KindSet& kinds) {
    CorrelationBounds bounds;
    for (const KindTraits& traits : kEventKinds) {
        if (!kinds[indexOf(traits.kind)]) {
            continue;
        }
        if (!isApiCall(traits.kind) && !isGpuWork(traits.kind)) {
            return std::nullopt;
        }
        bounds.add(isApiCall(traits.kind) ? node.calls : node.gpuWork);
    }
    return bounds;
}

} // namespace

EventSelection::EventSelection(const Database& database, const Session& session, SelectionOrder order,
                               std::size_t mostHeld)
    : m_database(database), m_reader(database, session.catalog, session.index), m_order(std::move(order)),
      m_mostHeld(m_order.isByStart ? std::min(mostHeld, kMostHeldByStart) : mostHeld),
      m_groups(std::max<std::size_t>(m_order.nameRanks.size(), 1)) {}

std::size_t EventSelection::groupOf(const IndexEntry& entry) const {
    return m_order.nameRanks.empty() ? 0 : m_order.nameRanks[indexOf(entry.name)];
}

EventSelection::Key EventSelection::keyOf(const IndexEntry& entry) const {
    return {m_order.isByStart ? entry.span.startNs : static_cast<std::int64_t>(groupOf(entry)), entry.id};
}

[[gnu::always_inline]] inline bool EventSelection::matches(const IndexEntry& entry) const {
    const EventConditions& wanted = *m_conditions;
    return wanted.correlation.holds(entry.correlation) && wanted.startNs.holds(entry.span.startNs) &&
           wanted.kinds[indexOf(entry.kind)] && wanted.endNs.holds(entry.span.endNs) &&
           (wanted.names.empty() || wanted.names[indexOf(entry.name)]) &&
           (wanted.correlations.empty() || std::ranges::binary_search(wanted.correlations, entry.correlation));
}

bool EventSelection::mayHoldCorrelation(const OrderNode& node) const {
    const std::optional<CorrelationBounds> held = correlationsOf(node, m_conditions->kinds);
    if (!held) {
        return true;
    }
    Bounds common = m_conditions->correlation;
    common.narrow({held->least, held->greatest});
    const std::vector<std::int64_t>& listed = m_conditions->correlations;
    const auto first = std::ranges::lower_bound(listed, common.least);
    return listed.empty() ? common.least <= common.greatest : first != listed.end() && *first <= common.greatest;
}

bool EventSelection::mayHoldMatch(const OrderNode& node) {
    const EventConditions& wanted = *m_conditions;
    const Bounds during{std::max(wanted.startNs.least, wanted.endNs.least),
                        std::min(wanted.startNs.greatest, wanted.endNs.greatest)};
    if (node.span.startNs > during.greatest || node.span.endNs < during.least) {
        return false;
    }
    if (wanted.correlation != Bounds()) {
        return mayHoldCorrelation(node);
    }
    // Totals are worth reading only where they can save the whole node.
    if (!during.holds(node.span.startNs) || !during.holds(node.span.endNs)) {
        return true;
    }
    const std::vector<NameTotal> totals = m_reader.totalsOf(node);
    m_cost += std::ssize(totals);
    return totals.empty() || std::ranges::any_of(totals, [&](const NameTotal& total) {
               return wanted.kinds[indexOf(total.kind)] && (wanted.names.empty() || wanted.names[indexOf(total.name)]);
           });
}

bool EventSelection::start(const EventConditions& conditions, std::int64_t mostCandidates) {
    using Step = OrderReader::Step;
    m_conditions = &conditions;
    m_pages.clear();
    m_unread = {};
    m_nextGroup = m_groups.size();
    m_rest = Key();
    m_candidates = 0;
    // Backwards, since a node tells only where its events start at the earliest.
    m_reader.walk(Direction::Earlier, [&](const OrderNode& node) {
        m_cost += kNodeCost;
        if (mayHoldMatch(node)) {
            if (node.level > 0) {
                return Step::Enter;
            }
            m_pages.push_back(node);
            m_candidates += node.endPosition - node.firstPosition;
        }
        return node.span.startNs < conditions.startNs.least || m_candidates > mostCandidates ? Step::Stop : Step::Skip;
    });
    std::ranges::reverse(m_pages);
    return m_candidates <= mostCandidates;
}

void EventSelection::openNextGroup() {
    while (m_unread.empty() && (m_nextGroup < m_groups.size() || m_rest)) {
        if (m_nextGroup == m_groups.size()) {
            readPass();
        }
        std::vector<IndexEntry>& group = m_groups[m_nextGroup++];
        const auto key = [this](const IndexEntry& entry) { return keyOf(entry); };
        if (!std::ranges::is_sorted(group, {}, key)) {
            std::ranges::sort(group, {}, key);
        }
        m_unread = group;
    }
}

void EventSelection::makeRoom() {
    auto last = m_rest && !m_order.isByStart ? m_groups.begin() + m_rest->first : m_groups.end() - 1;
    while (last->empty()) {
        --last;
    }
    const std::size_t dropped = std::min(last->size(), m_mostHeld / 4 + 1);
    const auto cut = last->end() - static_cast<std::ptrdiff_t>(dropped);
    std::ranges::nth_element(*last, cut, {}, [this](const IndexEntry& entry) { return keyOf(entry); });
    m_rest = keyOf(*cut);
    m_heldEvents -= dropped;
    last->erase(cut, last->end());
    if (last->empty()) {
        last->shrink_to_fit();
    }
}

void EventSelection::readPass() {
    const Key first = *std::exchange(m_rest, std::nullopt);
    std::ranges::generate(m_groups, [] { return std::vector<IndexEntry>(); });
    m_heldEvents = 0;
    m_nextGroup = 0;

    auto page = m_pages.begin();
    if (m_order.isByStart && !m_pages.empty()) {
        const auto startsEarlier = [&](const OrderNode& each) { return each.span.startNs < first.first; };
        page = std::partition_point(page + 1, m_pages.end(), startsEarlier) - 1;
    }
    for (; page != m_pages.end(); ++page) {
        if (m_order.isByStart && m_rest && page->span.startNs > m_rest->first) {
            break;
        }
        m_database.throwIfCancelled();
        const std::span<const IndexEntry> entries = m_reader.entriesOf(*page);
        const bool wasLoaded = std::exchange(m_lastPage, page->number) == page->number;
        m_cost += std::ssize(entries) / (wasLoaded ? kCheaperWhenLoaded : 1);
        for (const IndexEntry& entry : entries) {
            if (!matches(entry) || keyOf(entry) < first || (m_rest && keyOf(entry) >= *m_rest)) {
                continue;
            }
            m_groups[groupOf(entry)].push_back(entry);
            if (++m_heldEvents == m_mostHeld) {
                makeRoom();
            }
        }
    }
    // Only if many events had one id.
    if (m_rest == first) {
        throwDamagedIndex();
    }
}

} // namespace wg::sql
