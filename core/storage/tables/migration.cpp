#include "core/storage/tables/migration.h"

#include "core/model/secrets.h"
#include "core/model/source_frame.h"
#include "core/storage/tables/run_settings_json.h"
#include "core/storage/tables/schema.h"

#include <fmt/format.h>

namespace wg {
namespace {

enum class Content : std::uint8_t { Settings, CommandLine, Output, Name };

struct SecretColumn {
    std::string_view table;
    std::string_view name;
    /// Which rows may hold a secret.
    std::string_view condition;
    Content content;
};

constexpr auto kSecretColumns = std::to_array<SecretColumn>({
    {"wg_meta", "value", "key = 'run'", Content::Settings},
    {"wg_processes", "command", "true", Content::CommandLine},
    {"wg_diagnostics", "message", "code = 'metrics_refused'", Content::CommandLine},
    {"wg_console", "text", "true", Content::Output},
    {"wg_names", "full", "instr(full, '://')", Content::Name},
    {"wg_names", "recorded", "instr(recorded, '://')", Content::Name},
    {"wg_tracks", "domain", "instr(domain, '://')", Content::Name},
});

std::string metaValue(const Database& session, std::string_view key) {
    Statement row = session.prepare("SELECT value FROM wg_meta WHERE key = ?");
    return std::string(row.with(key).step() ? row.text(0) : "");
}

std::string maskedText(std::string_view text, Content content, const SecretMask& mask) {
    switch (content) {
    case Content::CommandLine: return mask.maskText(text);
    case Content::Output: return mask.maskOutput(text);
    case Content::Name: return spool::maskUrls(text);
    case Content::Settings: break;
    }
    const RunSettings run = runSettingsFromJson(text).value_or(RunSettings());
    const RunSettings maskedRun = withoutSecrets(run, mask);
    return maskedRun == run ? std::string(text) : toJson(maskedRun);
}

/// Puts a temporary table of the current shape in front of the file's, with the rows that `select` gives.
void hideTable(const Database& session, std::string_view table, std::string_view select = {}) {
    const std::vector<TableDefinition> tables = tableDefinitions();
    session.execute(
        fmt::format("CREATE TEMP TABLE {}{}", table, std::ranges::find(tables, table, &TableDefinition::name)->body));
    if (!select.empty()) {
        session.execute(fmt::format("INSERT OR IGNORE INTO temp.{} {}", table, select));
    }
}

/// The counters that formats 1 and 2 recorded keep their names, for the queries that use them.
void addUnits(const Database& session) {
    hideTable(session, "wg_names", "SELECT id, kind, full, recorded, brief, NULL, NULL FROM main.wg_names");
    Statement update = session.prepare("UPDATE temp.wg_names SET unit = ? WHERE kind = ? AND full GLOB ?");
    for (const std::string_view unit : {"W", "MHz", "°C", "MiB"}) {
        update.run(unit, EventKind::Counter, fmt::format("* ({})", unit));
    }
    update.run("bytes", EventKind::Counter, "Bytes allocated on *");
}

/// Format 2 numbered stacks within each process, and spelt out every frame.
void internCallStacks(const Database& session) {
    session.execute(fmt::format(R"(
CREATE TEMP TABLE old_stacks(id INTEGER PRIMARY KEY, process INT, stack INT, UNIQUE(process, stack));
INSERT INTO old_stacks SELECT DISTINCT NULL, process, stack FROM main.wg_frames;
CREATE TEMP TABLE old_frames AS SELECT s.id AS stack, depth, function, file, line, module
    FROM main.wg_frames JOIN old_stacks s USING (process, stack);
INSERT INTO temp.wg_stack_frames SELECT rowid, function, file, line, module, {} FROM old_frames;
INSERT OR IGNORE INTO temp.wg_stacks SELECT stack, depth, rowid FROM old_frames;
INSERT OR IGNORE INTO temp.wg_call_stacks
    SELECT process, correlation, s.id FROM main.wg_launch_stacks JOIN old_stacks s USING (process, stack);)",
                                indexOf(Language::Native)));
}

void maskSecrets(const Database& session) {
    const SecretMask mask = maskFor(runSettingsFromJson(metaValue(session, "run")).value_or(RunSettings()));
    session.execute("CREATE TEMP TABLE masks(stored PRIMARY KEY, masked)");
    Statement remember = session.prepare("INSERT OR IGNORE INTO masks VALUES (?, ?)");
    for (const SecretColumn& column : kSecretColumns) {
        if (!session.prepare("SELECT 1 FROM sqlite_temp_master WHERE name = ?").with(column.table).step()) {
            hideTable(session, column.table, fmt::format("SELECT * FROM main.{}", column.table));
        }
        Statement row =
            session.prepare(fmt::format("SELECT {} FROM {} WHERE {}", column.name, column.table, column.condition));
        while (row.step()) {
            if (const std::string text = maskedText(row.text(0), column.content, mask); text != row.text(0)) {
                remember.run(row.text(0), text);
            }
        }
        session.execute(
            fmt::format("UPDATE temp.{0} SET {1} = masked FROM masks WHERE {1} = stored", column.table, column.name));
    }
}

std::int64_t formatOf(const Database& session) {
    return session.scalar("PRAGMA user_version").value_or(0);
}

} // namespace

MigratedDatabase::MigratedDatabase(const std::filesystem::path& path, std::string displayName)
    : Database(path, Mode::Read, std::move(displayName)) {
    // A recorder may still be writing.
    execute("BEGIN");
    m_storedFormat = std::max<std::int64_t>(formatOf(*this), 1);
    if (m_storedFormat >= kFormatVersion) {
        return;
    }
    for (const TableDefinition& table : tableDefinitions()) {
        if (table.sinceFormat > m_storedFormat) {
            hideTable(*this, table.name);
        }
    }
    addUnits(*this);
    if (m_storedFormat == 2) {
        internCallStacks(*this);
    }
    // The last writers of format 2 masked them as they wrote.
    if (metaValue(*this, "secrets_masked") != "1") {
        maskSecrets(*this);
    }
}

bool isOfCurrentFormat(const Database& session) {
    return formatOf(session) == kFormatVersion;
}

} // namespace wg
