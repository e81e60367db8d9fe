#pragma once

#include "core/storage/tables/sqlite.h"

namespace wg {

/// A read-only connection that sees one snapshot of a session of any format as the current format, less its index.
/// Whatever differs is a temporary table that hides the file's own, so the file is neither changed nor copied. Secrets
/// that an earlier release stored are masked.
class MigratedDatabase : public Database {
public:
    explicit MigratedDatabase(const std::filesystem::path& path, std::string displayName = {});

    [[nodiscard]] std::int64_t storedFormat() const { return m_storedFormat; }

private:
    std::int64_t m_storedFormat = 0;
};

/// Whether it can be opened as it is.
bool isOfCurrentFormat(const Database& session);

} // namespace wg
