#include "core/storage/tables/stored_analysis.h"

#include "core/base/files.h"

namespace wg {

void storeAnalysis(const std::filesystem::path& session, AnalysisKey key, Bytes encoded) {
    // Throws if the file has gone, where opening it would create an empty one.
    readHead(session, 1);
    const Database database(session, Database::Mode::Write);
    database.beginWriting();
    database.execute("DROP TABLE IF EXISTS wg_analysis; CREATE TABLE wg_analysis(version, events, result)");
    database.prepare("INSERT INTO wg_analysis VALUES (?, ?, ?)").run(key.version, key.events, encoded);
    database.commit();
}

std::optional<std::vector<std::uint8_t>> loadAnalysis(const Database& database, AnalysisKey key) {
    Statement row = database.prepare("SELECT result FROM wg_analysis WHERE version = ? AND events = ?");
    if (!row.with(key.version, key.events).step()) {
        return std::nullopt;
    }
    const Bytes encoded = row.blob(0);
    return std::vector(encoded.begin(), encoded.end());
}

} // namespace wg
