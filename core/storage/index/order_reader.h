#pragma once

#include "core/storage/index/index_top.h"
#include "core/storage/index/order_format.h"

#include <functional>
#include <memory>
#include <unordered_map>

namespace wg {

enum class Direction : std::uint8_t { Earlier, Later };

/// Reads events in time order, skipping whole runs of them by the tree above their pages.
class OrderReader {
public:
    enum class Step : std::uint8_t { Enter, Skip, Stop };
    using NodeVisitor = std::function<Step(const OrderNode&)>;

    OrderReader(const Database& database, const Catalog& catalog, const IndexTop& index);

    IndexEntry at(std::int64_t position);
    /// How many events come before one of this span and id.
    std::int64_t positionOf(TimeSpan span, EventId id);
    /// For a call, the GPU work that it started; for GPU work or a synchronisation, its call. In time order.
    std::vector<EventId> partnersOf(const Event& event);

    /// Visits the root, and then the children of every node that is entered.
    void walk(Direction direction, const NodeVisitor& visit);
    /// The events of a node of level 0. They last until the next call to this reader.
    std::span<const IndexEntry> entriesOf(const OrderNode& page) { return load(page.number); }
    /// Empty if the node keeps none.
    std::vector<NameTotal> totalsOf(const OrderNode& node);

private:
    /// Shared, since a visitor may start another walk, which may empty the cache.
    using Siblings = std::shared_ptr<const std::vector<OrderNode>>;

    std::span<const IndexEntry> load(std::int64_t page);
    Siblings siblings(int level, std::int64_t first, std::int64_t nodeEvents);
    /// Returns false if the walk was stopped.
    bool walkSiblings(int level, std::int64_t first, std::int64_t nodeEvents, Direction direction,
                      const NodeVisitor& visit);

    const Database& m_database;
    const Catalog& m_catalog;
    const IndexTop& m_index;
    Statement m_selectPage;
    Statement m_selectNodes;
    Statement m_selectTotals;
    MaybeInt m_loadedPage;
    std::vector<IndexEntry> m_entries;
    /// By the key of the first. Look-ups that follow each other pass through the same nodes.
    std::unordered_map<std::int64_t, Siblings> m_siblings;
};

} // namespace wg
