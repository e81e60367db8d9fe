#pragma once

#include "collector/spool/snapshot.h"

#include <elfutils/libdw.h>

#include <bitset>
#include <functional>
#include <optional>
#include <vector>

namespace wg::sample {

struct KnownRegisters {
    spool::Registers values{};
    std::bitset<std::tuple_size_v<spool::Registers>> isKnown;

    [[nodiscard]] std::optional<std::uint64_t> get(std::uint64_t number) const {
        return number < values.size() && isKnown[number] ? std::optional(values[number]) : std::nullopt;
    }
    void set(std::size_t number, std::optional<std::uint64_t> value) {
        values.at(number) = value.value_or(0);
        isKnown[number] = value.has_value();
    }
};

/// Gives the word at an address, or 0.
using WordReader = std::function<std::uint64_t(std::uint64_t address)>;

/// How the registers of a caller follow from those at one instruction, by the unwinding tables that C++ exceptions use.
class FrameRule {
public:
    /// Empty if the tables do not cover the address.
    static std::optional<FrameRule> at(Dwarf_CFI* tables, std::uint64_t address);

    /// The caller's stack pointer. Empty if it depends on an unknown register.
    [[nodiscard]] std::optional<std::uint64_t> frameAddress(const KnownRegisters& registers,
                                                            const WordReader& read) const;
    /// Without a program counter if this is the outermost frame.
    [[nodiscard]] KnownRegisters callerOf(const KnownRegisters& registers, std::uint64_t frameAddress,
                                          const WordReader& read) const;
    /// The return address and the registers that the function pushed.
    [[nodiscard]] std::uint64_t pushedBytes() const;
    /// Then its caller was interrupted, and has made no call.
    [[nodiscard]] bool isOfSignal() const { return m_isOfSignal; }

private:
    using Expression = std::vector<Dwarf_Op>;

    Expression m_frameAddress;
    std::vector<std::pair<std::size_t, Expression>> m_saved;
    bool m_isOfSignal = false;
};

} // namespace wg::sample
