#include "core/import/nsys/nsys_call_chains.h"

#include <fmt/core.h>

namespace wg {
namespace {

constexpr std::int64_t kNoText = -1;
/// Deeper than nsys unwinds.
constexpr int kMaxChainFrames = 1024;
constexpr std::size_t kMaxRememberedChainBytes = std::size_t{32} << 20U;
constexpr std::size_t kBytesPerMapEntry = 96;

std::string selectFrames(std::string_view table, bool hasUnresolved) {
    return fmt::format("SELECT symbol, module, {} FROM {} WHERE id = ? ORDER BY stackDepth LIMIT {}",
                       hasUnresolved ? "unresolved" : "0", table, kMaxChainFrames);
}

} // namespace

NsysCallChains::NsysCallChains(NsysImport& job, std::string_view tableName, Trim trim)
    : m_job(job), m_trim(std::move(trim)) {
    ForeignTable table = job.table(tableName);
    if (table.approximateRows() == 0) {
        return;
    }
    if (!table.has("id") || !table.has("stackDepth")) {
        reportUnread(job.writer, table.approximateRows(), "frame of a damaged stack", "frames of damaged stacks");
    } else if (table.isIndexedBy("id", "stackDepth") && table.has("symbol") && table.has("module")) {
        m_select.emplace(job.database, selectFrames(tableName, table.has("unresolved")));
    } else {
        copyWithIndex(table);
    }
}

/// nsys gives the table a primary key, but a file that was cut down with SQL may have lost it.
void NsysCallChains::copyWithIndex(ForeignTable& table) {
    const Database& copy =
        m_indexedCopy.emplace(m_job.scratchFolder / (table.name() + ".sqlite"), Database::Mode::Write);
    copy.execute(
        "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN;"
        "CREATE TABLE chains(id, stackDepth, symbol, module, unresolved, PRIMARY KEY (id, stackDepth)) WITHOUT ROWID");
    Statement insert = copy.prepare("INSERT OR IGNORE INTO chains VALUES (?, ?, ?, ?, ?)");
    const Column id = table.column("id");
    const Column depth = table.column("stackDepth");
    const Column symbol = table.column("symbol");
    const Column module = table.column("module");
    const Column unresolved = table.column("unresolved");
    m_job.rows.forEachUncounted(table, [&](const ForeignRow& row) {
        insert.run(row.integer(id), row.integer(depth), row.maybeInteger(symbol), row.maybeInteger(module),
                   row.integer(unresolved));
    });
    copy.commit();
    m_select.emplace(copy, selectFrames("chains", true));
}

void NsysCallChains::fetchFrames(std::int64_t id) {
    enum : std::uint8_t { Symbol, Module, IsUnresolved };
    m_frames.clear();
    if (!m_select) {
        return;
    }
    Statement& select = *m_select;
    const Statement::Use use(select);
    for (select.with(id); select.step();) {
        // An unresolved symbol is its address as text, which differs from run to run and names no function.
        const MaybeInt symbol = select.integer(IsUnresolved) == 0 ? select.maybeInteger(Symbol) : std::nullopt;
        m_frames.push_back(
            {.symbol = symbol.value_or(kNoText), .module = select.maybeInteger(Module).value_or(kNoText)});
    }
}

bool NsysCallChains::contains(std::int64_t id) {
    fetchFrames(id);
    return !m_frames.empty();
}

NsysCallChains::Chain NsysCallChains::find(MaybeInt id) {
    if (!id || !contains(*id)) {
        return {};
    }
    const std::string_view key(reinterpret_cast<const char*>(m_frames.data()), std::span(m_frames).size_bytes());
    if (const auto found = m_chains.find(key); found != m_chains.end()) {
        return found->second;
    }
    if (m_rememberedBytes > kMaxRememberedChainBytes) {
        m_chains.clear();
        m_texts.clear();
        m_rememberedBytes = 0;
    }
    m_rememberedBytes += key.size() + kBytesPerMapEntry;
    return m_chains.emplace(key, store()).first->second;
}

NsysCallChains::Chain NsysCallChains::store() {
    std::vector<SourceFrame> frames;
    frames.reserve(m_frames.size());
    for (const Frame& frame : m_frames) {
        frames.push_back({.function = textOf(frame.symbol), .module = textOf(frame.module)});
    }
    if (m_trim) {
        m_trim(frames);
    }
    Chain chain;
    if (!frames.empty()) {
        chain.stack = m_job.writer.stack(frames);
    }
    if (const std::int64_t symbol = m_frames.front().symbol; symbol != kNoText) {
        chain.innermost = symbol;
    }
    return chain;
}

const std::string& NsysCallChains::textOf(std::int64_t id) {
    const auto [found, isNew] = m_texts.try_emplace(id);
    if (isNew && id != kNoText) {
        found->second = m_job.strings.text(id);
        m_rememberedBytes += found->second.size() + kBytesPerMapEntry;
    }
    return found->second;
}

} // namespace wg
