#include "core/import/common/page_scan.h"

#include "core/base/error.h"
#include "core/storage/tables/sqlite_header.h"

#include <sqlite3.h>

// The layout is that of https://www.sqlite.org/fileformat2.html#b_tree_pages. Every offset and size is checked.
namespace wg {
namespace {

constexpr std::uint8_t kInteriorPage = 5;
constexpr std::uint8_t kLeafPage = 13;
constexpr std::size_t kLeafHeaderBytes = 8;
constexpr std::size_t kInteriorHeaderBytes = 12;
constexpr std::size_t kCellCountOffset = 3;
constexpr std::size_t kPageNumberBytes = 4;
/// SQLite's own limit.
constexpr int kDeepestTree = 20;
constexpr std::size_t kMostBytesPerRead = std::size_t{64} << 10U;
/// Behind each buffer, so that a few varints or a word can be read before their end is checked.
constexpr std::size_t kSlackBytes = 32;

struct TableLayout {
    std::uint32_t rootPage = 0;
    /// An INTEGER PRIMARY KEY is stored as NULL.
    std::optional<std::size_t> rowIdColumn;
    /// Their whole numbers are stored as integers.
    std::vector<std::size_t> realColumns;
};

std::optional<TableLayout> plainLayoutOf(const Database& database, const std::string& table, std::size_t columns) {
    Statement root = database.prepare(
        "SELECT rootpage FROM sqlite_master WHERE type = 'table' AND name = ?1 AND rootpage BETWEEN 2 AND 4294967295 "
        "AND (SELECT encoding FROM pragma_encoding) = 'UTF-8' "
        "AND NOT EXISTS (SELECT 1 FROM pragma_table_xinfo(?1) WHERE hidden OR dflt_value NOT NULL)");
    if (sqlite3_uri_boolean(sqlite3_db_filename(database.handle(), "main"), "immutable", 0) == 0 ||
        !root.with(table).step()) {
        return std::nullopt;
    }
    TableLayout layout{.rootPage = static_cast<std::uint32_t>(root.integer(0))};
    // Any other primary key has an index. The rule for REAL is that of https://www.sqlite.org/datatype3.html.
    Statement column = database.prepare(
        "SELECT pk AND NOT EXISTS (SELECT 1 FROM pragma_index_list(?1) WHERE origin = 'pk'), "
        "(type LIKE '%REAL%' OR type LIKE '%FLOA%' OR type LIKE '%DOUB%') AND NOT (type LIKE '%INT%' OR "
        "type LIKE '%CHAR%' OR type LIKE '%CLOB%' OR type LIKE '%TEXT%' OR type LIKE '%BLOB%') "
        "FROM pragma_table_info(?1)");
    enum : std::uint8_t { IsRowId, IsReal };
    column.with(table);
    for (std::size_t position = 0; position < columns && column.step(); ++position) {
        if (column.integer(IsRowId) != 0) {
            layout.rowIdColumn = position;
        } else if (column.integer(IsReal) != 0) {
            layout.realColumns.push_back(position);
        }
    }
    return layout;
}

std::size_t twoBytesAt(const std::uint8_t* bytes) {
    return std::size_t{bytes[0]} << 8U | bytes[1];
}

std::uint32_t pageNumberAt(const std::uint8_t* bytes) {
    return static_cast<std::uint32_t>(twoBytesAt(bytes) << 16U | twoBytesAt(bytes + 2));
}

/// Seven bits a byte, the highest first, and all eight of a ninth.
[[gnu::always_inline]] inline std::uint64_t takeSqliteVarint(const std::uint8_t*& next) {
    if (*next < 0x80) [[likely]] {
        return *next++;
    }
    std::uint64_t value = 0;
    for (int count = 0; count < 8; ++count) {
        const std::uint8_t byte = *next++;
        value = value << 7U | (byte & 0x7FU);
        if (byte < 0x80) {
            return value;
        }
    }
    return value << 8U | *next++;
}

class PageScan {
public:
    PageScan(const Database& database, TableLayout layout, std::size_t columns,
             const std::function<void(const ForeignRow&)>& visit)
        : m_database(database), m_layout(std::move(layout)), m_visit(visit), m_row(database), m_values(columns),
          m_numbers(columns) {
        sqlite3_file_control(database.handle(), "main", SQLITE_FCNTL_FILE_POINTER, static_cast<void*>(&m_file));
        std::string head(SqliteHeader::kBytes, '\0');
        readBytes(head.data(), head.size(), 0);
        const SqliteHeader header = SqliteHeader::parse(head).value_or(SqliteHeader());
        constexpr std::size_t kFewestUsableBytes = 480;
        check(header.pageBytes >= kFewestUsableBytes + header.reservedBytes);
        m_pageBytes = header.pageBytes;
        m_usableBytes = m_pageBytes - header.reservedBytes;
        m_unreadPages = static_cast<std::size_t>(database.scalar("PRAGMA page_count").value_or(0));
    }

    bool run() {
        std::vector<std::uint8_t> root;
        readPages(m_layout.rootPage, 1, root);
        const bool hasRowIds = root[0] == kInteriorPage || root[0] == kLeafPage;
        if (hasRowIds) {
            scanPage(root.data(), 0);
        }
        return hasRowIds;
    }

private:
    void check(bool isSound) const {
        if (!isSound) [[unlikely]] {
            m_database.throwDamaged(sqlite3_errstr(SQLITE_CORRUPT));
        }
    }

    void readBytes(void* buffer, std::size_t bytes, std::size_t offset) const {
        const int code =
            m_file->pMethods->xRead(m_file, buffer, static_cast<int>(bytes), static_cast<sqlite3_int64>(offset));
        check(code != SQLITE_IOERR_SHORT_READ);
        if (code != SQLITE_OK) {
            throw Error("Cannot read '{}': {}.", m_database.displayName(), sqlite3_errstr(code));
        }
    }

    void readPages(std::uint32_t first, std::size_t count, std::vector<std::uint8_t>& buffer) {
        // No page belongs to a table twice, so this ends any cycle.
        check(first > 1 && count <= m_unreadPages);
        m_unreadPages -= count;
        buffer.resize(std::max(buffer.size(), count * m_pageBytes + kSlackBytes));
        readBytes(buffer.data(), count * m_pageBytes, (first - 1) * m_pageBytes);
    }

    void scanPage(const std::uint8_t* page, int depth) {
        const bool isLeaf = page[0] == kLeafPage;
        check(isLeaf || (page[0] == kInteriorPage && depth < kDeepestTree));
        const std::size_t firstPointer = isLeaf ? kLeafHeaderBytes : kInteriorHeaderBytes;
        const std::size_t pointersEnd = firstPointer + 2 * twoBytesAt(page + kCellCountOffset);
        check(pointersEnd <= m_usableBytes && (depth == 0 || pointersEnd > firstPointer));
        std::vector<std::uint32_t> children;
        for (std::size_t pointer = firstPointer; pointer < pointersEnd; pointer += 2) {
            const std::size_t cell = twoBytesAt(page + pointer);
            check(cell >= pointersEnd && cell < m_usableBytes);
            if (isLeaf) {
                visitCell(page + cell, page + m_usableBytes);
            } else {
                children.push_back(pageNumberAt(page + cell));
            }
        }
        if (!isLeaf) {
            children.push_back(pageNumberAt(page + kInteriorHeaderBytes - kPageNumberBytes));
            scanChildren(children, depth + 1);
        }
    }

    /// Those that follow each other in the file are read at once.
    void scanChildren(std::span<const std::uint32_t> pages, int depth) {
        std::vector<std::uint8_t> buffer;
        while (!pages.empty()) {
            std::size_t count = 1;
            while (count < pages.size() && count * m_pageBytes < kMostBytesPerRead &&
                   pages[count] == pages.front() + count) {
                ++count;
            }
            readPages(pages.front(), count, buffer);
            for (std::size_t number = 0; number < count; ++number) {
                scanPage(buffer.data() + number * m_pageBytes, depth);
            }
            pages = pages.subspan(count);
        }
    }

    void visitCell(const std::uint8_t* next, const std::uint8_t* pageEnd) {
        const std::uint64_t recordBytes = takeSqliteVarint(next);
        const std::uint64_t rowId = takeSqliteVarint(next);
        check(next <= pageEnd);
        const Bytes restOfPage(next, pageEnd);
        if (recordBytes <= mostLocalBytes()) [[likely]] {
            check(recordBytes <= restOfPage.size());
            splitRecord(restOfPage.first(recordBytes));
        } else {
            splitRecord(gatherOverflow(restOfPage, recordBytes));
        }
        if (const std::optional<std::size_t> column = m_layout.rowIdColumn) {
            m_values[*column] = StoredValue::ofNumber(StoredValue::kInteger, rowId, m_numbers[*column]);
        }
        for (const std::size_t column : m_layout.realColumns) {
            if (StoredValue& value = m_values[column]; value.isInteger()) {
                const auto bits = std::bit_cast<std::uint64_t>(static_cast<double>(value.integer()));
                value = StoredValue::ofNumber(StoredValue::kReal, bits, m_numbers[column]);
            }
        }
        m_row.moveTo(m_values.data());
        m_visit(m_row);
    }

    [[nodiscard]] std::size_t mostLocalBytes() const { return m_usableBytes - 35; }

    /// A long record goes on in a chain of pages.
    Bytes gatherOverflow(Bytes restOfPage, std::uint64_t recordBytes) {
        const std::size_t bytesPerPage = m_usableBytes - kPageNumberBytes;
        const std::size_t fewestLocalBytes = (m_usableBytes - 12) * 32 / 255 - 23;
        const std::size_t toFillPages = fewestLocalBytes + (recordBytes - fewestLocalBytes) % bytesPerPage;
        const std::size_t localBytes = toFillPages <= mostLocalBytes() ? toFillPages : fewestLocalBytes;
        check(localBytes + kPageNumberBytes <= restOfPage.size() && recordBytes / bytesPerPage <= m_unreadPages + 1);
        m_longRecord.assign(restOfPage.data(), restOfPage.data() + localBytes);
        std::vector<std::uint8_t> page;
        for (std::uint32_t number = pageNumberAt(&restOfPage[localBytes]); m_longRecord.size() < recordBytes;
             number = pageNumberAt(page.data())) {
            readPages(number, 1, page);
            m_longRecord.insert(m_longRecord.end(), &page[kPageNumberBytes], &page[m_usableBytes]);
        }
        m_longRecord.resize(recordBytes + kSlackBytes);
        return Bytes(m_longRecord).first(recordBytes);
    }

    void splitRecord(Bytes record) {
        const std::uint8_t* nextType = record.data();
        std::uint64_t offset = takeSqliteVarint(nextType);
        check(offset <= record.size());
        const std::uint8_t* const typesEnd = record.data() + offset;
        StoredValue* value = m_values.data();
        StoredValue* const valuesEnd = value + m_values.size();
        for (; value != valuesEnd && nextType < typesEnd; ++value) {
            const StoredValue next{takeSqliteVarint(nextType), record.data() + offset};
            offset += next.sizeBytes();
            check(offset <= record.size());
            *value = next;
        }
        check(nextType <= typesEnd);
        // A row that is older than a column lacks it.
        std::fill(value, valuesEnd, StoredValue());
    }

    const Database& m_database;
    TableLayout m_layout;
    const std::function<void(const ForeignRow&)>& m_visit;
    sqlite3_file* m_file = nullptr;
    std::size_t m_pageBytes = 0;
    std::size_t m_usableBytes = 0;
    std::size_t m_unreadPages = 0;
    ForeignRow m_row;
    std::vector<StoredValue> m_values;
    /// For the values that the record does not hold as they are read.
    std::vector<std::uint64_t> m_numbers;
    std::vector<std::uint8_t> m_longRecord;
};

} // namespace

bool scanPages(const Database& database, const std::string& table, std::size_t columns,
               const std::function<void(const ForeignRow&)>& visit) {
    std::optional<TableLayout> layout = plainLayoutOf(database, table, columns);
    return layout && PageScan(database, std::move(*layout), columns, visit).run();
}

} // namespace wg
