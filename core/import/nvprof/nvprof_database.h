#pragma once

#include "core/import/common/foreign_strings.h"
#include "core/import/common/foreign_table.h"

namespace wg {

inline constexpr std::string_view kOldNvprofMagic{"\x00\x04\x00\x00", 4};
[[noreturn]] void throwOldNvprofFormat(const std::string& displayName);

/// What the `objectKind` and `objectId` columns of markers, names and overhead refer to.
struct NvprofObject {
    MaybeInt pid;
    MaybeInt thread;
    MaybeInt stream;
};

class ObjectColumns {
public:
    explicit ObjectColumns(ForeignTable& table) : m_kind(table.column("objectKind")), m_id(table.column("objectId")) {}

    [[nodiscard]] NvprofObject read(const ForeignRow& row) const;

private:
    Column m_kind;
    Column m_id;
};

/// An nvprof SQLite file, with the conventions that all of its tables share.
class NvprofDatabase {
public:
    NvprofDatabase(const std::filesystem::path& path, const std::string& displayName);

    [[nodiscard]] const Database& database() const { return m_database; }
    static std::string tableName(std::string_view kind) { return "CUPTI_ACTIVITY_KIND_" + std::string(kind); }
    [[nodiscard]] ForeignTable table(std::string_view kind) const { return {m_database, tableName(kind)}; }
    /// Empty for id 0, which means no name.
    std::string text(std::int64_t id) { return m_strings.text(id); }
    ForeignStrings& strings() { return m_strings; }
    /// The process that the file describes.
    Process process();

private:
    Database m_database;
    ForeignStrings m_strings;
};

} // namespace wg
