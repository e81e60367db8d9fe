#pragma once

#include "core/model/error.h"
#include "core/store/sqlite.h"

#include <vector>

namespace wg {

using ByteBuffer = std::vector<std::uint8_t>;

inline void putVarint(ByteBuffer& out, std::uint64_t value) {
    for (; value >= 0x80; value >>= 7U) {
        out.push_back(static_cast<std::uint8_t>(value | 0x80U));
    }
    out.push_back(static_cast<std::uint8_t>(value));
}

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

    std::uint64_t next() {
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

    std::uint64_t nextBelow(std::uint64_t limit) {
        const std::uint64_t value = next();
        if (value >= limit) {
            throwDamagedIndex();
        }
        return value;
    }

private:
    const std::uint8_t* m_next;
    const std::uint8_t* m_end;
};

} // namespace wg
