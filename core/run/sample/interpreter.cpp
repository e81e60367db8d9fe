#include "core/run/sample/interpreter.h"

#include <algorithm>
#include <utility>

namespace wg::sample {
namespace {

/// Whether the loader has filled in a type's type, which is its own type too. It lies further on without the GIL.
bool isRelocated(spool::ProcessMemory& memory, std::uint64_t type) {
    return std::ranges::any_of(std::array<std::uint64_t, 2>{8, 24}, [&](std::uint64_t offset) {
        const std::uint64_t typeOfTypes = memory.read(type + offset);
        return typeOfTypes != 0 && memory.read(typeOfTypes + offset) == typeOfTypes;
    });
}

} // namespace

Interpreter::Search Interpreter::find(CodeMap& code, spool::ProcessMemory& memory, std::string_view program) {
    const auto addressOf = [&](std::string_view symbol) {
        return code.findSymbol(symbol, [program](std::string_view name) {
            return name == program || name.substr(name.rfind('/') + 1).starts_with("libpython");
        });
    };
    const std::uint64_t codeType = addressOf("PyCode_Type");
    if (codeType == 0) {
        return {};
    }
    const spool::PythonSymbols symbols{addressOf("_PyRuntime"), addressOf("Py_Version"), addressOf("PyIter_Send")};
    if (!isRelocated(memory, codeType) || (symbols.version != 0 && memory.read(symbols.version) == 0)) {
        return {.isLoading = true};
    }
    const std::optional<spool::PythonLayout> layout = spool::pythonLayoutOf(memory, symbols);
    return layout ? Search{.found = Interpreter(*layout, symbols.runtime, codeType)} : Search{.isUnknownVersion = true};
}

std::vector<PythonFrame> Interpreter::named(spool::ProcessMemory& memory,
                                            std::span<const spool::RawPythonFrame> frames) {
    std::vector<PythonFrame> found;
    for (const spool::RawPythonFrame& frame : frames) {
        if (const auto function = m_code.functionAt(memory, frame.code)) {
            found.push_back({function, function->lineAt(frame.bytecodeOffset), frame.evaluator});
        }
    }
    return found;
}

int Interpreter::threadOfState(spool::ProcessMemory& memory, std::uint64_t state) const {
    // In glibc's `struct pthread`. Python's own copy of the id is missing in 3.10, and stale after some forks.
    constexpr std::uint64_t kThreadIdOffset = 720;
    return memory.read<int>(memory.read(state + m_code.layout().pthread) + kThreadIdOffset);
}

void Interpreter::listThreadStates(spool::ProcessMemory& memory) {
    constexpr int kMostSteps = 10'000;
    const spool::PythonLayout& layout = m_code.layout();
    m_threadStates.clear();
    int steps = 0;
    for (std::uint64_t interpreter = memory.read(m_runtime + layout.firstInterpreter);
         interpreter != 0 && ++steps < kMostSteps; interpreter = memory.read(interpreter + layout.nextInterpreter)) {
        for (std::uint64_t state = memory.read(interpreter + layout.firstThread); state != 0 && ++steps < kMostSteps;
             state = memory.read(state + layout.nextThread)) {
            // The oldest comes last. A newer one was made for a thread that has yet to start.
            m_threadStates[threadOfState(memory, state)] = state;
        }
    }
}

std::vector<PythonFrame> Interpreter::framesOf(spool::ProcessMemory& memory, int thread, std::int64_t round) {
    const auto isListed = [&] {
        const auto state = m_threadStates.find(thread);
        return state != m_threadStates.end() && threadOfState(memory, state->second) == thread;
    };
    if (!isListed() && std::exchange(m_listedInRound, round) != round) {
        listThreadStates(memory);
    }
    if (!isListed()) {
        return {};
    }
    std::array<spool::RawPythonFrame, spool::kMostPythonFrames> room;
    return named(memory, spool::readPythonFrames(memory, m_code.layout(), m_threadStates[thread], room));
}

} // namespace wg::sample
