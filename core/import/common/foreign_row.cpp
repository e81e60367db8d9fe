#include "core/import/common/foreign_row.h"

namespace wg {

const Statement& ForeignRow::echo(const StoredValue& value) const {
    if (value.hasBytes()) {
        m_echo.run(std::string_view(reinterpret_cast<const char*>(value.data), value.sizeBytes()));
    } else if (value.isInteger()) {
        m_echo.run(value.integer());
    } else {
        m_echo.run(value.real());
    }
    return m_echo;
}

std::optional<double> ForeignRow::maybeReal(Column column) const {
    const StoredValue& value = valueOf(column);
    if (value.isNull()) {
        return std::nullopt;
    }
    if (value.hasBytes()) {
        return echo(value).real(0);
    }
    return value.isInteger() ? static_cast<double>(value.integer()) : value.real();
}

Bytes ForeignRow::blob(Column column) const {
    const StoredValue& value = valueOf(column);
    if (value.hasBytes()) {
        return value.bytes();
    }
    if (value.isNull()) {
        return {};
    }
    const std::string& spelled = m_spelledNumbers.emplace_back(echo(value).text(0));
    return {reinterpret_cast<const std::uint8_t*>(spelled.data()), spelled.size()};
}

} // namespace wg
