#pragma once

#include "core/model/source_frame.h"

#include <map>
#include <memory>
#include <vector>

namespace wg {

/// Turns addresses in a program or library into functions and lines, from its symbols and debugging information.
class ModuleSymbols {
public:
    /// Reads `file`, and calls it `name` in frames.
    ModuleSymbols(const std::string& file, const std::string& name);
    ~ModuleSymbols();

    /// Inlined functions first, and never none: what cannot be found is left empty.
    std::vector<SourceFrame> framesAt(std::uint64_t offset);

private:
    class Tables;

    std::unique_ptr<Tables> m_tables;
};

class SymbolFinder {
public:
    std::vector<SourceFrame> framesAt(const std::string& module, std::uint64_t offset) {
        return m_modules.try_emplace(module, module, module).first->second.framesAt(offset);
    }

private:
    std::map<std::string, ModuleSymbols> m_modules;
};

} // namespace wg
