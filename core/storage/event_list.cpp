#include "core/storage/event_list.h"

#include "core/base/text.h"

#include <numeric>
#include <random>

namespace wg {
namespace {

constexpr std::int64_t kSamplesPerWindow = 2000;
/// Nodes of this level are few enough to count quickly and small enough to read quickly.
constexpr int kRunLevel = 1;

template <typename Element, typename Projection = std::identity>
std::vector<std::uint32_t> ranksOf(const std::vector<Element>& elements, Projection projection = {}) {
    std::vector<std::uint32_t> sorted(elements.size());
    std::iota(sorted.begin(), sorted.end(), 0);
    std::ranges::stable_sort(
        sorted, {}, [&](std::uint32_t id) -> const auto& { return std::invoke(projection, elements[id]); });
    std::vector<std::uint32_t> ranks(elements.size());
    for (std::uint32_t rank = 0; const std::uint32_t id : sorted) {
        ranks[id] = rank++;
    }
    return ranks;
}

EventFilter filterOf(const EventQuery& query, const Catalog& catalog) {
    EventFilter filter{query.kinds, {}, query.range};
    for (std::size_t id = 0; (query.name || !query.text.empty()) && id < catalog.names.size(); ++id) {
        const Name& name = catalog.names[id];
        filter.names.push_back(
            (!query.name || indexOf(*query.name) == id) &&
            (containsIgnoringCase(name.brief, query.text) || containsIgnoringCase(name.full, query.text)));
    }
    return filter;
}

} // namespace

EventList::EventList(SessionReader& reader, const EventQuery& query, std::int64_t windowEvents)
    : m_reader(reader), m_filter(filterOf(query, reader.session().catalog)), m_order(query.order),
      m_isDescending(query.isDescending), m_windowEvents(windowEvents) {
    const Catalog& catalog = reader.session().catalog;
    if (m_order == EventOrder::Name || m_order == EventOrder::Place) {
        m_ranks = m_order == EventOrder::Name ? ranksOf(catalog.names, &Name::brief) : ranksOf(catalog.tracks);
    }
    countRuns();
    if (m_order != EventOrder::Start && m_size > windowEvents) {
        takeSample();
    }
}

inline EventList::Item EventList::itemOf(const IndexEntry& entry, std::int64_t timePosition) const {
    Item item{0, static_cast<std::uint32_t>(timePosition), entry.id};
    switch (m_order) {
    case EventOrder::Start: break;
    case EventOrder::Duration: item.value = entry.span.durationNs(); break;
    case EventOrder::Name: item.value = m_ranks[indexOf(entry.name)]; break;
    case EventOrder::Kind: item.value = static_cast<std::int64_t>(entry.kind); break;
    case EventOrder::Place: item.value = m_ranks[indexOf(entry.track)]; break;
    case EventOrder::Size: item.value = entry.amount(); break;
    case EventOrder::Correlation: item.value = entry.correlation; break;
    }
    return item;
}

void EventList::countRuns() {
    const auto addRun = [this](std::int64_t first, std::int64_t end, std::int64_t listed) {
        if (listed > 0) {
            m_runs.push_back({{first, end}, std::exchange(m_size, m_size + listed)});
        }
        return true;
    };
    if (const IndexTop& index = m_reader.session().index;
        m_filter.kinds.all() && m_filter.names.empty() && !m_filter.range) {
        for (std::int64_t first = 0; first < index.events; first += index.pageEvents) {
            addRun(first, first + index.pageEvents, std::min(index.pageEvents, index.events - first));
        }
        return;
    }
    scan(
        m_reader, m_filter, {0, kMaxSessionNs}, Direction::Later,
        [&](const OrderNode& node, std::span<const NameTotal> totals) {
            return node.level <= kRunLevel &&
                   addRun(node.firstPosition, node.endPosition,
                          std::transform_reduce(totals.begin(), totals.end(), std::int64_t{0}, std::plus(),
                                                std::mem_fn(&NameTotal::events)));
        },
        [&](const OrderNode& page, std::span<const IndexEntry> entries) {
            return addRun(
                page.firstPosition, page.endPosition,
                std::ranges::count_if(entries, [this](const IndexEntry& entry) { return m_filter.allows(entry); }));
        });
}

void EventList::loadRun(const Run& run) {
    std::vector<Item> window;
    forEachAllowed(
        m_reader, m_filter,
        [&](const IndexEntry& entry, std::int64_t position) { window.push_back(itemOf(entry, position)); },
        run.timePositions);
    m_window = std::move(window);
    m_windowStart = run.listedBefore;
}

void EventList::takeSample() {
    // At random, since a fixed stride could fall in step with the program's loop.
    std::minstd_rand random;
    std::uniform_int_distribution<std::int64_t> gaps(1, 2 * m_windowEvents / kSamplesPerWindow + 3);
    forEachAllowed(m_reader, m_filter,
                   [&, left = gaps(random)](const IndexEntry& entry, std::int64_t position) mutable {
                       if (--left == 0) {
                           m_sample.push_back(itemOf(entry, position).key());
                           left = gaps(random);
                       }
                   });
    std::ranges::sort(m_sample);
}

std::int64_t EventList::usualReach() const {
    return std::ssize(m_sample) * m_windowEvents / m_size / 2 + 1;
}

void EventList::loadAround(std::int64_t centre, std::int64_t reach) {
    const auto keyAt = [this](std::int64_t index, Key beyond) {
        return index >= 0 && index < std::ssize(m_sample) ? m_sample[static_cast<std::size_t>(index)] : beyond;
    };
    const Key least = keyAt(centre - reach, {0, 0});
    const Key greatest = keyAt(centre + reach, {kMaxSessionNs, 0});
    std::int64_t before = 0;
    m_window = {};
    std::vector<Item> window;
    forEachAllowed(m_reader, m_filter, [&](const IndexEntry& entry, std::int64_t position) {
        if (const Item item = itemOf(entry, position); item.key() < least) {
            ++before;
        } else if (item.key() <= greatest) {
            window.push_back(item);
        }
    });
    std::ranges::sort(window, {}, &Item::key);
    m_window = std::move(window);
    m_windowStart = before;
}

StoredEvent EventList::at(std::int64_t position) {
    position = directed(position);
    const auto isLoaded = [&] { return position >= m_windowStart && position - m_windowStart < std::ssize(m_window); };
    if (m_order == EventOrder::Start && !isLoaded()) {
        loadRun(*(std::ranges::upper_bound(m_runs, position, {}, &Run::listedBefore) - 1));
    }
    for (std::int64_t reach = usualReach();
         m_order != EventOrder::Start && !isLoaded() && reach <= 4 * std::ssize(m_sample) + 1; reach *= 2) {
        loadAround(position * std::ssize(m_sample) / m_size, reach);
    }
    if (!isLoaded()) {
        throwDamagedIndex();
    }
    return m_reader.events().event(m_window[static_cast<std::size_t>(position - m_windowStart)].id);
}

void EventList::forEachInTimeOrder(const Progress& progress, const EventRowReader::Visitor& visit) {
    constexpr std::size_t kBatchEvents = 4096;
    EventRowReader rows(m_reader);
    std::vector<IndexEntry> batch;
    std::int64_t listed = 0;
    const auto visitBatch = [&] {
        const bool goesOn = rows.forEach(batch, visit);
        batch.clear();
        return goesOn;
    };
    scan(m_reader, m_filter, {0, kMaxSessionNs}, Direction::Later, {},
         [&](const OrderNode&, std::span<const IndexEntry> entries) {
             progress(Stage::Copying, shareOf(listed, m_size));
             for (const IndexEntry& entry : entries) {
                 if (m_filter.allows(entry)) {
                     batch.push_back(entry);
                     ++listed;
                 }
             }
             return batch.size() < kBatchEvents || visitBatch();
         });
    visitBatch();
}

void EventList::forEach(const Progress& progress, const EventRowReader::Visitor& visit) {
    constexpr std::int64_t kEventsBetweenReports = 4096;
    if (m_order == EventOrder::Start && !m_isDescending) {
        forEachInTimeOrder(progress, visit);
        return;
    }
    for (std::int64_t position = 0; position < m_size; ++position) {
        if (position % kEventsBetweenReports == 0) {
            progress(Stage::Copying, shareOf(position, m_size));
        }
        const StoredEvent event = at(position);
        if (!visit({event, m_reader.events().launch(event), m_reader.events().transfer(event)})) {
            return;
        }
    }
}

MaybeInt EventList::positionOf(const StoredEvent& event) {
    const IndexEntry entry = IndexEntry::of(event, event.id);
    if (!m_filter.allows(entry) || m_runs.empty()) {
        return std::nullopt;
    }
    const Key key = itemOf(entry, m_reader.order().positionOf(event.span, event.id)).key();
    if (m_window.empty() || key < m_window.front().key() || key > m_window.back().key()) {
        if (m_order == EventOrder::Start) {
            loadRun(*std::ranges::upper_bound(m_runs.begin(), m_runs.end() - 1, key.second, {},
                                              [](const Run& run) { return run.timePositions.second; }));
        } else {
            loadAround(std::ranges::lower_bound(m_sample, key) - m_sample.begin(), usualReach());
        }
    }
    return directed(m_windowStart + (std::ranges::lower_bound(m_window, key, {}, &Item::key) - m_window.begin()));
}

} // namespace wg
