#pragma once

#include "collector/spool/python_code.h"
#include "core/run/sample/code_file.h"

namespace wg::sample {

struct NativeFrame {
    /// Null for code that was made at run time.
    std::shared_ptr<CodeFile> file;
    /// In the file. For a caller it lies within the call, and so on its line.
    std::uint64_t address = 0;
    /// As in `CodePlace`.
    std::uint64_t bias = 0;
    /// These two are the process's.
    std::uint64_t programCounter = 0;
    std::uint64_t stackPointer = 0;
};

struct PythonFrame {
    std::shared_ptr<const spool::PythonFunction> function;
    std::int64_t line = 0;
    /// As in `RawPythonFrame`.
    std::uint64_t evaluator = 0;
};

/// Before its addresses are looked up, which is too slow to do between two samples. Both go innermost first.
struct RawStack {
    std::vector<NativeFrame> native;
    std::vector<PythonFrame> python;
};

} // namespace wg::sample
