#include "core/import/common/file_format.h"

#include "core/import/common/foreign_table.h"
#include "core/storage/tables/sqlite_header.h"

namespace wg {

bool FileProbe::hasTable(std::string_view table) const {
    return head.starts_with(SqliteHeader::kMagic) && wg::hasTable(Database(path, Database::Mode::ReadForeign), table);
}

} // namespace wg
