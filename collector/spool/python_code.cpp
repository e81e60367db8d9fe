#include "collector/spool/python_code.h"

#include <utf8.h>

#include <algorithm>
#include <cstring>

namespace wg::spool {
namespace {

// These are the same in every version.
constexpr std::uint64_t kTypeOffset = 8;
constexpr std::uint64_t kLengthOffset = 16;
constexpr std::uint64_t kBytesOffset = 32;
constexpr std::uint64_t kStringStateOffset = 32;

constexpr std::uint64_t kMostCharacters = 4096;
constexpr std::uint64_t kMostLineTableBytes = std::uint64_t{1} << 20U;
/// Forgetting only reads some again, and keeps memory flat under a program that makes code as it runs.
constexpr std::size_t kMostKnownFunctions = 50'000;

std::vector<std::uint8_t> bytesAt(const ProcessMemory& memory, std::uint64_t address, std::uint64_t count) {
    std::vector<std::uint8_t> bytes(count);
    bytes.resize(readMemory(memory.thread(), address, std::as_writable_bytes(std::span(bytes))));
    return bytes;
}

/// A freed object keeps its type, but its count of references becomes 0 or the allocator's link to another block. Only
/// an address sets these bits; 3.14 has flags above them.
bool isAlive(ProcessMemory& memory, std::uint64_t object) {
    constexpr std::uint64_t kBitsOfAddress = 0xffff'0000'0000;
    const std::uint64_t references = memory.read(object);
    return references != 0 && (references & kBitsOfAddress) == 0;
}

/// 3.10 has pairs: how many bytes of code, and how far the line moves.
void readLinePairs(std::span<const std::uint8_t> table, PythonFunction& function) {
    constexpr std::int8_t kNoLine = -128;
    std::int64_t end = 0;
    for (std::int64_t line = function.firstLine; table.size() >= 2; table = table.subspan(2)) {
        const auto move = static_cast<std::int8_t>(table[1]);
        line += move == kNoLine ? 0 : move;
        function.lines.emplace_back(end += table[0], line);
    }
}

/// Six bits a byte, lowest first, and the sign in the lowest of all.
std::int64_t signedVarintOf(std::span<const std::uint8_t> bytes) {
    constexpr std::size_t kMostBytes = 6;
    std::int64_t value = 0;
    for (unsigned shift = 0; const std::uint8_t byte : bytes.first(std::min(bytes.size(), kMostBytes))) {
        value |= std::int64_t{byte & 63} << shift;
        shift += 6;
        if ((byte & 64U) == 0) {
            break;
        }
    }
    return value % 2 == 1 ? -(value / 2) : value / 2;
}

/// From 3.11 only the first byte of an entry has its top bit set. It holds the entry's form and length.
void readLocations(std::span<const std::uint8_t> table, PythonFunction& function) {
    enum : std::uint8_t { SameLine = 10, TwoLinesOn = 12, NoColumns = 13, Long = 14 };
    std::int64_t end = 0;
    std::int64_t line = function.firstLine;
    for (std::size_t at = 0; at < table.size(); ++at) {
        if (table[at] < 128) {
            continue;
        }
        const int form = table[at] >> 3 & 15;
        line += form >= SameLine && form <= TwoLinesOn ? form - SameLine : 0;
        line += form == NoColumns || form == Long ? signedVarintOf(table.subspan(at + 1)) : 0;
        end += std::int64_t{2} * ((table[at] & 7) + 1);
        if (!function.lines.empty() && function.lines.back().second == line) {
            function.lines.pop_back();
        }
        function.lines.emplace_back(end, line);
    }
}

} // namespace

std::int64_t PythonFunction::lineAt(std::int64_t bytecodeOffset) const {
    const auto run = std::ranges::upper_bound(lines, bytecodeOffset, {}, [](const auto& each) { return each.first; });
    return bytecodeOffset < 0 || run == lines.end() ? firstLine : run->second;
}

std::string PythonCode::textAt(ProcessMemory& memory, std::uint64_t string) const {
    const auto state = memory.read<std::uint8_t>(string + kStringStateOffset);
    const std::size_t characterBytes = state >> 2U & 7U;
    const bool isCompact = (state & 32U) != 0;
    const bool isAscii = (state & 64U) != 0;
    if (!isCompact || characterBytes == 0 || characterBytes > sizeof(std::uint32_t)) {
        return {};
    }
    const std::vector<std::uint8_t> bytes =
        bytesAt(memory, string + (isAscii ? m_layout.asciiText : m_layout.otherText),
                std::min(memory.read(string + kLengthOffset), kMostCharacters) * characterBytes);
    std::string text;
    for (std::size_t at = 0; at + characterBytes <= bytes.size(); at += characterBytes) {
        std::uint32_t character = 0;
        std::memcpy(&character, &bytes[at], characterBytes);
        utf8::unchecked::append(character, std::back_inserter(text));
    }
    return text;
}

std::shared_ptr<const PythonFunction> PythonCode::functionAt(ProcessMemory& memory, std::uint64_t code) {
    if (memory.read(code + kTypeOffset) != m_codeType) {
        return nullptr;
    }
    const std::array<std::uint64_t, 4> fields{memory.read(code + m_layout.name), memory.read(code + m_layout.file),
                                              memory.read(code + m_layout.lineTable),
                                              memory.read<std::uint32_t>(code + m_layout.firstLine)};
    if (m_known.size() >= kMostKnownFunctions) {
        m_known.clear();
    }
    Known& known = m_known[code];
    if (known.fields != fields) {
        // A snapshot may outlast a module's code, whose name and lines are then any bytes.
        if (!isAlive(memory, code)) {
            return nullptr;
        }
        const auto [name, file, lineTable, firstLine] = fields;
        PythonFunction function{.name = textAt(memory, name),
                                .file = textAt(memory, file),
                                .firstLine = static_cast<std::int64_t>(firstLine)};
        const std::vector<std::uint8_t> table = bytesAt(
            memory, lineTable + kBytesOffset, std::min(memory.read(lineTable + kLengthOffset), kMostLineTableBytes));
        (m_layout.minor == 10 ? readLinePairs : readLocations)(table, function);
        // The interpreter puts shims of its own around calls from native code, and around each `__init__`.
        const bool isShown = !function.name.empty() && function.file != "<shim>" && function.file != "__init__";
        known = {fields, isShown ? std::make_shared<const PythonFunction>(std::move(function)) : nullptr};
    }
    return known.function;
}

} // namespace wg::spool
