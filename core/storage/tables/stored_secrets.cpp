#include "core/storage/tables/stored_secrets.h"

#include "core/base/text.h"
#include "core/model/secrets.h"
#include "core/storage/tables/run_settings_json.h"
#include "core/storage/tables/schema.h"

#include <fmt/format.h>

namespace wg {
namespace {

enum class Content : std::uint8_t { Settings, CommandLine, Output, Name };

struct Column {
    std::string_view table;
    std::string_view name;
    /// Which rows may hold a secret.
    std::string_view condition;
    Content content;
};

constexpr auto kColumns = std::to_array<Column>({
    {"wg_meta", "value", "key = 'run'", Content::Settings},
    {"wg_processes", "command", "true", Content::CommandLine},
    {"wg_diagnostics", "message", "code = 'metrics_refused'", Content::CommandLine},
    {"wg_console", "text", "true", Content::Output},
    {"wg_names", "full", "instr(full, '://')", Content::Name},
    {"wg_names", "recorded", "instr(recorded, '://')", Content::Name},
    {"wg_tracks", "domain", "instr(domain, '://')", Content::Name},
});

bool exists(const Column& column, const Database& session) {
    return column.content != Content::Output || hasMeasurementTables(session);
}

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

} // namespace

StoredSecrets::StoredSecrets(const Database& session) {
    if (metaValue(session, kSecretsMaskedKey) == "1") {
        return;
    }
    const SecretMask mask = maskFor(runSettingsFromJson(metaValue(session, "run")).value_or(RunSettings()));
    m_valuesWithin = mask;
    for (const Column& column : kColumns) {
        if (!exists(column, session)) {
            continue;
        }
        Statement row =
            session.prepare(fmt::format("SELECT {} FROM {} WHERE {}", column.name, column.table, column.condition));
        while (row.step()) {
            if (std::string text = maskedText(row.text(0), column.content, mask); text != row.text(0)) {
                m_texts.emplace(row.text(0), std::move(text));
                if (column.content == Content::CommandLine) {
                    m_valuesWithin.learn(split(row.text(0), ' '));
                }
            }
        }
    }
}

std::string StoredSecrets::masked(std::string_view stored) const {
    const auto found = m_texts.find(stored);
    return found == m_texts.end() ? std::string(stored) : found->second;
}

std::string StoredSecrets::maskedWithin(const std::string& text) const {
    if (const auto found = m_texts.find(text); found != m_texts.end()) {
        return found->second;
    }
    return m_texts.empty() ? text : m_valuesWithin.maskOutput(text);
}

void StoredSecrets::eraseFrom(const Database& copy) const {
    if (m_texts.empty()) {
        return;
    }
    // A stored analysis quotes names.
    copy.execute("BEGIN; DROP TABLE IF EXISTS wg_analysis; CREATE TEMP TABLE masks(stored PRIMARY KEY, masked)");
    for (const auto& [stored, maskedStored] : m_texts) {
        copy.prepare("INSERT INTO masks VALUES (?, ?)").run(stored, maskedStored);
    }
    for (const Column& column : kColumns) {
        if (exists(column, copy)) {
            copy.execute(
                fmt::format("UPDATE {0} SET {1} = masked FROM masks WHERE {1} = stored", column.table, column.name));
        }
    }
    // Earlier versions of the rows may lie in unused parts of the file.
    copy.execute("DROP TABLE masks; COMMIT; VACUUM");
}

} // namespace wg
