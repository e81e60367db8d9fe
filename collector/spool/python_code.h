#pragma once

#include "collector/spool/memory_cache.h"
#include "collector/spool/python_frames.h"

#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

namespace wg::spool {

using ProcessMemory = MemoryCache<2048, 64>;

struct PythonFunction {
    std::string name;
    std::string file;
    std::int64_t firstLine = 0;
    /// Where each run of bytecode ends, and its line.
    std::vector<std::pair<std::int64_t, std::int64_t>> lines;

    [[nodiscard]] std::int64_t lineAt(std::int64_t bytecodeOffset) const;
};

/// The code objects of one process.
class PythonCode {
public:
    /// `codeType` is the address of `PyCode_Type`.
    PythonCode(const PythonLayout& layout, std::uint64_t codeType) : m_layout(layout), m_codeType(codeType) {}

    [[nodiscard]] const PythonLayout& layout() const { return m_layout; }
    /// Null if there is no code object there any more, or only one of the interpreter's own.
    std::shared_ptr<const PythonFunction> functionAt(ProcessMemory& memory, std::uint64_t code);

private:
    struct Known {
        /// Tells it from a later object at the same address.
        std::array<std::uint64_t, 4> fields{};
        std::shared_ptr<const PythonFunction> function;
    };

    [[nodiscard]] std::string textAt(ProcessMemory& memory, std::uint64_t string) const;

    PythonLayout m_layout;
    std::uint64_t m_codeType;
    std::unordered_map<std::uint64_t, Known> m_known;
};

} // namespace wg::spool
