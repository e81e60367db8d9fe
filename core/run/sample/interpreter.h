#pragma once

#include "core/run/sample/code_map.h"
#include "core/run/sample/raw_stack.h"

namespace wg::sample {

/// CPython in another process.
class Interpreter {
public:
    struct Search;
    /// `program` is the process's executable, which may have the interpreter built in.
    static Search find(CodeMap& code, spool::ProcessMemory& memory, std::string_view program);

    /// Those that a thread wrote down itself.
    std::vector<PythonFrame> named(spool::ProcessMemory& memory, std::span<const spool::RawPythonFrame> frames);
    /// As they are now. `thread` is the id that the process sees, and `round` differs from one sample to the next.
    std::vector<PythonFrame> framesOf(spool::ProcessMemory& memory, int thread, std::int64_t round);

private:
    Interpreter(const spool::PythonLayout& layout, std::uint64_t runtime, std::uint64_t codeType)
        : m_code(layout, codeType), m_runtime(runtime) {}

    [[nodiscard]] int threadOfState(spool::ProcessMemory& memory, std::uint64_t state) const;
    void listThreadStates(spool::ProcessMemory& memory);

    spool::PythonCode m_code;
    std::uint64_t m_runtime;
    std::unordered_map<int, std::uint64_t> m_threadStates;
    std::int64_t m_listedInRound = -1;
};

struct Interpreter::Search {
    std::optional<Interpreter> found;
    /// There is one, but its frames cannot be read.
    bool isUnknownVersion = false;
    /// There is one, but its data cannot be read yet, or any more.
    bool isLoading = false;
};

} // namespace wg::sample
