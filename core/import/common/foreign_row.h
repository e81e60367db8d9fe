#pragma once

#include "core/storage/tables/sqlite.h"

#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <deque>

#include <endian.h>

namespace wg {

/// A column's place in the rows of the `ForeignTable` that gave it out, so that its name is looked up only once.
struct Column {
    static constexpr int kAbsent = -1;

    int position = kAbsent;
};

/// A value as SQLite's file format holds it: https://www.sqlite.org/fileformat2.html#record_format
struct StoredValue {
    /// The serial types. Those between `kNull` and `kInteger` are shorter integers.
    static constexpr std::uint64_t kNull = 0;
    static constexpr std::uint64_t kInteger = 6;
    static constexpr std::uint64_t kReal = 7;
    static constexpr std::uint64_t kZero = 8;
    static constexpr std::uint64_t kOne = 9;
    /// From here on blobs and texts take turns, each pair a byte longer.
    static constexpr std::uint64_t kEmptyBlob = 12;
    static constexpr std::array<std::uint8_t, kEmptyBlob> kNumberBytes{0, 1, 2, 3, 4, 6, 8, 8, 0, 0, 0, 0};

    std::uint64_t type = kNull;
    /// Eight bytes can be read here, however short a number is.
    const std::uint8_t* data = kNumberBytes.data();

    /// It lasts as long as `storage`.
    static StoredValue ofNumber(std::uint64_t type, std::uint64_t bits, std::uint64_t& storage) {
        storage = htobe64(bits);
        return {type, reinterpret_cast<const std::uint8_t*>(&storage)};
    }

    [[nodiscard]] std::uint64_t sizeBytes() const { return hasBytes() ? (type - kEmptyBlob) / 2 : kNumberBytes[type]; }
    [[nodiscard]] bool hasBytes() const { return type >= kEmptyBlob; }
    [[nodiscard]] bool isInteger() const { return type != kNull && type != kReal && type <= kOne; }
    [[nodiscard]] bool isNull() const { return !isInteger() && !hasBytes() && (type != kReal || std::isnan(real())); }

    [[nodiscard]] std::int64_t integer() const {
        return type >= kZero ? static_cast<std::int64_t>(type - kZero) : firstWord() >> (64 - 8 * kNumberBytes[type]);
    }
    [[nodiscard]] double real() const { return std::bit_cast<double>(firstWord()); }
    [[nodiscard]] Bytes bytes() const { return {data, sizeBytes()}; }

private:
    [[nodiscard]] std::int64_t firstWord() const {
        std::uint64_t word = 0;
        std::memcpy(&word, data, sizeof word);
        return static_cast<std::int64_t>(be64toh(word));
    }
};

/// One row of a `ForeignTable`, valid while it is visited. A column that the table lacks reads as NULL.
class ForeignRow {
public:
    explicit ForeignRow(const Database& database) : m_echo(database, "SELECT ?") {}

    void moveTo(const StoredValue* values) {
        m_values = values;
        if (!m_spelledNumbers.empty()) {
            m_spelledNumbers.clear();
        }
    }

    [[nodiscard]] bool isNull(Column column) const { return valueOf(column).isNull(); }
    [[nodiscard]] std::int64_t integer(Column column) const {
        const StoredValue& value = valueOf(column);
        if (value.isInteger()) [[likely]] {
            return value.integer();
        }
        return value.isNull() ? 0 : echo(value).integer(0);
    }
    [[nodiscard]] MaybeInt maybeInteger(Column column) const {
        return isNull(column) ? std::nullopt : MaybeInt(integer(column));
    }
    /// 32-bit ids are stored signed.
    [[nodiscard]] std::uint32_t uint32(Column column) const { return static_cast<std::uint32_t>(integer(column)); }
    [[nodiscard]] std::optional<double> maybeReal(Column column) const;
    [[nodiscard]] std::string_view text(Column column) const {
        const Bytes bytes = blob(column);
        return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
    }
    [[nodiscard]] Bytes blob(Column column) const;

private:
    static constexpr StoredValue kAbsentValue{};

    [[nodiscard]] const StoredValue& valueOf(Column column) const {
        return column.position == Column::kAbsent ? kAbsentValue : m_values[column.position];
    }
    /// A value that is asked for as another type is converted by SQLite.
    const Statement& echo(const StoredValue& value) const;

    const StoredValue* m_values = nullptr;
    mutable Statement m_echo;
    mutable std::deque<std::string> m_spelledNumbers;
};

} // namespace wg
