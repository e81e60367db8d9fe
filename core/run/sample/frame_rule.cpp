#include "core/run/sample/frame_rule.h"

#include <dwarf.h>

#include <memory>

namespace wg::sample {
namespace {

/// rbx, rbp, r12 to r15 and the return address: all that a caller's frame can depend on.
constexpr auto kKeptRegisters =
    std::to_array<std::size_t>({3, spool::kFramePointer, 12, 13, 14, 15, spool::kProgramCounter});

std::optional<std::uint64_t> combined(std::uint8_t operation, std::uint64_t left, std::uint64_t right) {
    switch (operation) {
    case DW_OP_plus: return left + right;
    case DW_OP_and: return left & right;
    case DW_OP_ge: return left >= right ? 1 : 0;
    case DW_OP_shl: return left << (right % 64);
    default: return std::nullopt;
    }
}

/// It knows the operations that compilers, the linker's stubs and signal frames use.
std::optional<std::uint64_t> evaluate(std::span<const Dwarf_Op> expression, const KnownRegisters& registers,
                                      std::uint64_t frameAddress, const WordReader& read) {
    std::array<std::uint64_t, 8> stack{};
    std::size_t depth = 0;
    const auto pop = [&] { return depth == 0 ? 0 : stack.at(--depth); };
    const auto offsetFrom = [&](std::uint64_t number, std::uint64_t offset) {
        const std::optional<std::uint64_t> base = registers.get(number);
        return base ? std::optional(*base + offset) : std::nullopt;
    };
    for (const Dwarf_Op& step : expression) {
        std::optional<std::uint64_t> value;
        if (step.atom == DW_OP_call_frame_cfa) {
            value = frameAddress;
        } else if (step.atom == DW_OP_bregx || step.atom == DW_OP_regx) {
            value = offsetFrom(step.number, step.atom == DW_OP_bregx ? step.number2 : 0);
        } else if (step.atom >= DW_OP_breg0 && step.atom <= DW_OP_breg31) {
            value = offsetFrom(std::uint64_t{step.atom} - DW_OP_breg0, step.number);
        } else if (step.atom >= DW_OP_lit0 && step.atom <= DW_OP_lit31) {
            value = step.atom - DW_OP_lit0;
        } else if (step.atom == DW_OP_plus_uconst) {
            value = pop() + step.number;
        } else if (step.atom == DW_OP_deref || step.atom == DW_OP_stack_value) {
            value = step.atom == DW_OP_deref ? read(pop()) : pop();
        } else {
            const std::uint64_t right = pop();
            value = combined(step.atom, pop(), right);
        }
        if (!value || depth == stack.size()) {
            return std::nullopt;
        }
        stack.at(depth++) = *value;
    }
    return depth == 0 ? std::nullopt : std::optional(pop());
}

} // namespace

std::optional<FrameRule> FrameRule::at(Dwarf_CFI* tables, std::uint64_t address) {
    Dwarf_Frame* frame = nullptr;
    if (dwarf_cfi_addrframe(tables, address, &frame) != 0) {
        return std::nullopt;
    }
    const std::unique_ptr<Dwarf_Frame, void (*)(void*)> owner(frame, std::free);
    FrameRule rule;
    Dwarf_Op* steps = nullptr;
    std::size_t count = 0;
    if (dwarf_frame_info(frame, nullptr, nullptr, &rule.m_isOfSignal) < 0 ||
        dwarf_frame_cfa(frame, &steps, &count) != 0) {
        return std::nullopt;
    }
    rule.m_frameAddress.assign(steps, steps + count);
    for (const std::size_t number : kKeptRegisters) {
        std::array<Dwarf_Op, 3> room{};
        if (dwarf_frame_register(frame, static_cast<int>(number), room.data(), &steps, &count) == 0 && count > 0) {
            rule.m_saved.emplace_back(number, Expression(steps, steps + count));
        }
    }
    return rule;
}

std::optional<std::uint64_t> FrameRule::frameAddress(const KnownRegisters& registers, const WordReader& read) const {
    return evaluate(m_frameAddress, registers, 0, read);
}

KnownRegisters FrameRule::callerOf(const KnownRegisters& registers, std::uint64_t frameAddress,
                                   const WordReader& read) const {
    KnownRegisters caller = registers;
    caller.set(spool::kStackPointer, frameAddress);
    caller.set(spool::kProgramCounter, std::nullopt);
    for (const auto& [number, expression] : m_saved) {
        const std::optional<std::uint64_t> found = evaluate(expression, registers, frameAddress, read);
        const bool isValue = expression.back().atom == DW_OP_stack_value || expression.back().atom == DW_OP_regx;
        caller.set(number, found && !isValue ? read(*found) : found);
    }
    return caller;
}

std::uint64_t FrameRule::pushedBytes() const {
    return m_saved.size() * sizeof(std::uint64_t);
}

} // namespace wg::sample
