#pragma once

#include "core/model/source_frame.h"

#include <map>
#include <memory>
#include <vector>

namespace wg {

/// Turns addresses in programs and libraries into functions and lines, from their symbols and debugging information.
class SymbolFinder {
public:
    SymbolFinder();
    ~SymbolFinder();

    /// Inlined functions first, and never none: what cannot be found is left empty.
    std::vector<SourceFrame> framesAt(const std::string& module, std::uint64_t offset);

private:
    class Module;

    std::map<std::string, std::unique_ptr<Module>> m_modules;
};

} // namespace wg
