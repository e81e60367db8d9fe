#pragma once

#include <optional>
#include <string>

namespace wg {

/// Nsight Compute writes numbers in its user's locale. One cell, such as "505.649", can be read two ways, so the
/// decimal mark is settled by a whole file.
class NcuNumbers {
public:
    /// Call it for every value first.
    void observe(std::string_view cell, std::string_view unit);
    /// Empty for "n/a", "nan" and other text.
    [[nodiscard]] std::optional<double> parse(std::string_view cell) const;

private:
    /// Positive for a decimal point, negative for a comma. Weak votes only break a tie.
    std::int64_t m_votes = 0;
    std::int64_t m_weakVotes = 0;
};

struct BaseUnit {
    std::string name;
    /// The power of ten that takes a value to it.
    int exponent = 0;
};

/// "Mbyte" is a million "byte", and "usecond" a thousand "ns".
BaseUnit baseUnitOf(std::string_view unit);

} // namespace wg
