#pragma once

#include "collector/spool/reader.h"
#include "core/import/spool/symbol_finder.h"
#include "core/storage/session_writer.h"

namespace wg {

/// The call stacks of one process's launches, from addresses in its spool to lines in the session.
class SpooledStacks {
public:
    SpooledStacks(SessionWriter& writer, ProcessId process) : m_writer(writer), m_process(process) {}

    /// A `LaunchStack`, `StackFrame`, `PythonStackFrame` or `Symbol`.
    void take(const spool::Record& record);
    /// `symbols` is null if the process's files are on another machine.
    void finish(SymbolFinder* symbols);

private:
    /// A module, and an offset in it. Or a Python function with its file, and a line.
    using Address = std::pair<std::string, std::uint64_t>;

    /// From its number in the process.
    StackId idOf(std::uint32_t stack);

    SessionWriter& m_writer;
    ProcessId m_process;
    std::unordered_map<std::uint32_t, StackId> m_ids;
    std::map<Address, std::vector<SourceFrame>> m_sources;
    std::map<std::uint32_t, std::vector<decltype(m_sources)::iterator>> m_stacks;
};

} // namespace wg
