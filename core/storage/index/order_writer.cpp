#include "core/storage/index/order_writer.h"

namespace wg {
namespace {

ByteWriter encode(const std::vector<NameTotal>& totals) {
    ByteWriter out;
    for (const NameTotal& total : totals) {
        out.put(indexOf(total.name) * kEventKindCount + indexOf(total.kind));
        for (const std::int64_t value : {total.events, total.totalNs, total.bytes}) {
            out.put(static_cast<std::uint64_t>(value));
        }
    }
    return out;
}

bool isEmpty(const OrderNode& node) {
    return node.firstPosition == node.endPosition;
}

} // namespace

OrderWriter::OrderWriter(const Database& database, std::size_t nameCount, const IndexTuning& tuning)
    : m_insertPage(database, "INSERT INTO wg_index_pages VALUES (?, ?)"),
      m_insertNode(database, "INSERT INTO wg_index_nodes VALUES (?, ?, ?, ?, ?, ?, ?, ?)"), m_nameCount(nameCount),
      m_tuning(tuning) {
    // Pages keep no totals, so events go straight into the tally above them.
    m_levels.push_back({{0}, NameTally(0)});
    m_levels.push_back({{1}, NameTally(nameCount)});
}

void OrderWriter::add(const IndexEntry& entry) {
    OrderNode& page = m_levels[0].node;
    page.span = isEmpty(page) ? entry.span : page.span.united(entry.span);
    if (entry.correlation != 0 && (isApiCall(entry.kind) || isGpuWork(entry.kind))) {
        (isApiCall(entry.kind) ? page.calls : page.gpuWork).add({entry.correlation, entry.correlation});
    }
    m_codec.write(m_page, entry);
    m_levels[1].tally.add({entry.name, entry.kind, 1, entry.span.durationNs(), entry.amount()});
    if (++page.endPosition - page.firstPosition == m_tuning.pageEvents) {
        close(0);
    }
}

void OrderWriter::close(std::size_t level) {
    if (level + 1 == m_levels.size()) {
        m_levels.push_back({{static_cast<int>(level) + 1}, NameTally(m_nameCount)});
    }
    const OrderNode node = m_levels[level].node;
    m_levels[level].node = {node.level, node.number + 1, node.endPosition, node.endPosition};
    const std::vector<NameTotal> totals = m_levels[level].tally.take();
    const bool keepsTotals =
        level > 0 && std::ssize(totals) * m_tuning.leastEventsPerTotal <= node.endPosition - node.firstPosition;
    m_insertNode.run(OrderNode::keyOf(node.level, node.number), node.span.startNs, node.span.endNs, node.calls.least,
                     node.calls.greatest, node.gpuWork.least, node.gpuWork.greatest,
                     (keepsTotals ? encode(totals) : ByteWriter()).bytes());
    if (level == 0) {
        m_insertPage.run(node.number, m_page.bytes());
        m_page.clear();
        m_codec = {};
    }

    Level& parent = m_levels[level + 1];
    parent.node.span = isEmpty(parent.node) ? node.span : parent.node.span.united(node.span);
    parent.node.endPosition = node.endPosition;
    parent.node.calls.add(node.calls);
    parent.node.gpuWork.add(node.gpuWork);
    for (const NameTotal& total : totals) {
        parent.tally.add(total);
    }
    if ((node.number + 1) % kOrderFanOut == 0) {
        close(level + 1);
    }
}

void OrderWriter::finish() {
    // Up to the first level that has a single node.
    for (std::size_t level = 0; level == 0 || m_levels[level - 1].node.number > 1; ++level) {
        if (!isEmpty(m_levels[level].node)) {
            close(level);
        }
    }
}

} // namespace wg
