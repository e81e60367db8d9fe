#include "core/storage/tables/console.h"

#include "core/base/text.h"

namespace wg {

void insertConsoleLines(const Database& database, std::span<const ConsoleLine> lines) {
    Statement insert = database.prepare("INSERT INTO wg_console VALUES (NULL, ?, ?)");
    for (const ConsoleLine& line : lines) {
        insert.run(line.timeNs, line.text);
    }
}

std::vector<ConsoleLine> readConsoleLines(const Database& database, const Catalog& catalog) {
    std::vector<ConsoleLine> lines;
    for (auto row = database.prepare("SELECT clock_ns, text FROM wg_console ORDER BY id"); row.step();) {
        const std::int64_t clockNs = std::clamp(row.integer(0), -kMaxSessionNs, kMaxSessionNs);
        lines.push_back({std::clamp(clockNs - catalog.info.originNs, -kMaxSessionNs / 2, kMaxSessionNs / 2),
                         validUtf8(row.text(1))});
    }
    return lines;
}

} // namespace wg
