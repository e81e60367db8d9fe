#pragma once

#include "core/base/error.h"
#include "core/storage/tables/sqlite.h"

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace wg {

/// A growing run of varints.
class ByteWriter {
public:
    void put(std::uint64_t value) {
        constexpr std::size_t kLongestVarint = 10;
        if (m_size + kLongestVarint > m_bytes.size()) {
            m_bytes.resize(m_size * 3 / 2 + 4 * kLongestVarint);
        }
        // Through a local pointer: a store of a byte could otherwise alias any member, which would then be reloaded.
        std::uint8_t* const start = m_bytes.data();
        std::uint8_t* next = start + m_size;
        for (; value >= 0x80; value >>= 7U) {
            *next++ = static_cast<std::uint8_t>(value | 0x80U);
        }
        *next++ = static_cast<std::uint8_t>(value);
        m_size = static_cast<std::size_t>(next - start);
    }

    void putText(std::string_view text) {
        put(text.size());
        for (const unsigned char byte : text) {
            put(byte);
        }
    }

    [[nodiscard]] Bytes bytes() const { return {m_bytes.data(), m_size}; }
    [[nodiscard]] std::size_t size() const { return m_size; }
    /// Keeps its memory.
    void clear() { m_size = 0; }

private:
    std::vector<std::uint8_t> m_bytes;
    std::size_t m_size = 0;
};

/// Keeps small negative numbers short.
constexpr std::uint64_t zigzag(std::int64_t value) {
    return static_cast<std::uint64_t>(value) << 1U ^ static_cast<std::uint64_t>(value >> 63U);
}
constexpr std::int64_t unzigzag(std::uint64_t value) {
    return static_cast<std::int64_t>(value >> 1U ^ (0 - (value & 1U)));
}

[[noreturn]] inline void throwDamagedIndex() {
    throw Error("The session's timeline index is damaged. 'warpglass import FILE -o NEW' rebuilds it.");
}

class VarintReader {
public:
    explicit VarintReader(Bytes bytes) : m_next(bytes.data()), m_end(bytes.data() + bytes.size()) {}

    [[nodiscard]] bool atEnd() const { return m_next == m_end; }

    [[gnu::always_inline]] std::uint64_t next() {
        if (m_next != m_end && *m_next < 0x80) [[likely]] {
            return *m_next++;
        }
        std::uint64_t value = 0;
        for (unsigned shift = 0; shift < 64 && m_next != m_end; shift += 7) {
            const std::uint8_t byte = *m_next++;
            value |= std::uint64_t{byte & 0x7FU} << shift;
            if (byte < 0x80) {
                return value;
            }
        }
        throwDamagedIndex();
    }

    [[gnu::always_inline]] std::uint64_t nextBelow(std::uint64_t limit) {
        const std::uint64_t value = next();
        if (value >= limit) {
            throwDamagedIndex();
        }
        return value;
    }

    std::string nextText() {
        std::string text;
        for (std::uint64_t count = next(); count > 0; --count) {
            text += static_cast<char>(nextBelow(256));
        }
        return text;
    }

private:
    const std::uint8_t* m_next;
    const std::uint8_t* m_end;
};

} // namespace wg
