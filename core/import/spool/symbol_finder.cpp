#include "core/import/spool/symbol_finder.h"

#include "core/base/text.h"
#include "core/model/frame_origin.h"
#include "core/model/kernel_names.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <elfutils/libdwelf.h>
#include <fmt/format.h>
#include <gelf.h>

#include <cstring>
#include <filesystem>
#include <functional>
#include <optional>

namespace wg {
namespace {

class ElfFile {
public:
    explicit ElfFile(const std::string& path) {
        elf_version(EV_CURRENT);
        if (std::error_code ignored; std::filesystem::is_regular_file(path, ignored)) {
            m_file.reset(std::fopen(path.c_str(), "re"));
        }
        // Not mapped: a build may truncate it meanwhile, which would be a SIGBUS.
        m_elf.reset(m_file ? elf_begin(fileno(m_file.get()), ELF_C_READ, nullptr) : nullptr);
    }

    /// Either may be null.
    [[nodiscard]] Elf* elf() const { return m_elf.get(); }
    Dwarf* readDwarf() {
        m_dwarf.reset(m_elf ? dwarf_begin_elf(m_elf.get(), DWARF_C_READ, nullptr) : nullptr);
        return m_dwarf.get();
    }

    /// Where a distribution's debug package puts the rest of it.
    [[nodiscard]] std::string debugFilePath() const {
        const void* bits = nullptr;
        const ssize_t bytes = m_elf ? dwelf_elf_gnu_build_id(m_elf.get(), &bits) : 0;
        if (bytes < 2) {
            return {};
        }
        const std::span id(static_cast<const std::uint8_t*>(bits), static_cast<std::size_t>(bytes));
        return fmt::format("/usr/lib/debug/.build-id/{:02x}/{:02x}.debug", id[0], fmt::join(id.subspan(1), ""));
    }

private:
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> m_file{nullptr, std::fclose};
    std::unique_ptr<Elf, int (*)(Elf*)> m_elf{nullptr, elf_end};
    std::unique_ptr<Dwarf, int (*)(Dwarf*)> m_dwarf{nullptr, dwarf_end};
};

std::string textOf(Dwarf_Die& entry, unsigned int name) {
    Dwarf_Attribute attribute;
    const char* text = dwarf_formstring(dwarf_attr_integrate(&entry, name, &attribute));
    return text == nullptr ? "" : text;
}

Dwarf_Word numberOf(Dwarf_Die& entry, unsigned int name) {
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr(&entry, name, &attribute), &number);
    return number;
}

std::string pathIn(Dwarf_Die& unit, const char* file) {
    return file == nullptr ? "" : (std::filesystem::path(textOf(unit, DW_AT_comp_dir)) / file).lexically_normal();
}

/// Without the version in `read@GLIBC_2.2.5`, or the ending of a compiler's copy, as in `solve.constprop.0`.
std::string functionOfSymbol(std::string_view symbol) {
    for (const std::string_view ending : {"@", ".constprop.", ".isra.", ".part.", ".cold", ".lto_priv.", ".llvm."}) {
        symbol = symbol.substr(0, symbol.find(ending));
    }
    return demangle(std::string(symbol));
}

/// Nobody tunes the C library or the interpreter by line, and reading theirs slows the start of every recording.
bool needsLines(const std::string& module) {
    const SourceFrame frame{.module = module};
    return !isOfInterpreter(frame) && !startsWithAny(frame.library(), {"libc.so", "ld-linux"});
}

constexpr int kDeepestEntry = 200;

void forEachRange(Dwarf_Die& entry, const std::function<void(Dwarf_Addr start, Dwarf_Addr end)>& visit) {
    Dwarf_Addr base = 0;
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    for (std::ptrdiff_t at = 0; (at = dwarf_ranges(&entry, at, &base, &start, &end)) > 0;) {
        visit(start, end);
    }
}

/// Also those inside others, whose code lies apart: OpenMP's regions, lambdas, and Fortran's contained procedures.
void forEachSubprogram(Dwarf_Die& parent, const std::function<void(Dwarf_Die&)>& visit, int depth = 0) {
    Dwarf_Die child;
    for (int status = dwarf_child(&parent, &child); status == 0 && depth < kDeepestEntry;
         status = dwarf_siblingof(&child, &child)) {
        if (dwarf_tag(&child) == DW_TAG_subprogram) {
            visit(child);
        }
        if (dwarf_tag(&child) != DW_TAG_inlined_subroutine) {
            forEachSubprogram(child, visit, depth + 1);
        }
    }
}

/// Adds the inlined calls that hold an address, from the outside in.
void findInlinedCalls(Dwarf_Die& parent, Dwarf_Addr address, std::vector<Dwarf_Die>& calls, int depth = 0) {
    Dwarf_Die child;
    for (int status = dwarf_child(&parent, &child); status == 0 && depth < kDeepestEntry;
         status = dwarf_siblingof(&child, &child)) {
        if (dwarf_haspc(&child, address) > 0) {
            if (dwarf_tag(&child) == DW_TAG_inlined_subroutine) {
                calls.push_back(child);
            }
            findInlinedCalls(child, address, calls, depth + 1);
            return;
        }
    }
}

} // namespace

class ModuleSymbols::Tables {
public:
    Tables(const std::string& path, std::string name)
        : m_path(std::move(name)), m_file(path), m_debugFile(m_file.debugFilePath()) {
        for (const ElfFile* file : {&m_file, &m_debugFile}) {
            readFunctions(file->elf());
        }
        if (!needsLines(m_path)) {
            return;
        }
        Dwarf* const own = m_file.readDwarf();
        Dwarf* const dwarf = own != nullptr ? own : m_debugFile.readDwarf();
        // Not by .debug_aranges, which Clang leaves out.
        Dwarf_Die unit;
        for (Dwarf_CU* next = nullptr; dwarf_get_units(dwarf, next, &next, nullptr, nullptr, &unit, nullptr) == 0;) {
            forEachRange(unit, [&](Dwarf_Addr start, Dwarf_Addr end) { m_units.try_emplace(start, end, unit); });
        }
    }

    std::vector<SourceFrame> framesAt(std::uint64_t offset) {
        std::vector<SourceFrame> frames{{.module = m_path}};
        if (std::optional<Dwarf_Die> unit = holder(m_units, offset)) {
            Dwarf_Line* const line = dwarf_getsrc_die(&*unit, offset);
            int number = 0;
            dwarf_lineno(line, &number);
            frames[0] = {{}, pathIn(*unit, dwarf_linesrc(line, nullptr, nullptr)), number, m_path};
            addInlinedCalls(*unit, offset, frames);
        }
        frames.back().function = functionOfSymbol(holder(m_functions, offset).value_or(""));
        return frames;
    }

private:
    /// By start: the end, and what lies there.
    template <typename Value>
    using Ranges = std::map<std::uint64_t, std::pair<std::uint64_t, Value>>;

    template <typename Value>
    static std::optional<Value> holder(const Ranges<Value>& ranges, std::uint64_t offset) {
        auto found = ranges.upper_bound(offset);
        return found != ranges.begin() && offset < (--found)->second.first ? std::optional(found->second.second)
                                                                           : std::nullopt;
    }

    void readFunctions(Elf* elf) {
        for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
            GElf_Shdr header;
            if (gelf_getshdr(section, &header) == nullptr ||
                (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM)) {
                continue;
            }
            Elf_Data* const symbols = elf_getdata(section, nullptr);
            GElf_Sym symbol;
            for (int index = 0; gelf_getsym(symbols, index, &symbol) != nullptr; ++index) {
                const char* name = elf_strptr(elf, header.sh_link, symbol.st_name);
                if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size > 0 && name != nullptr) {
                    const char*& known =
                        m_functions.try_emplace(symbol.st_value, symbol.st_value + symbol.st_size, name)
                            .first->second.second;
                    // Of `__read` and `read`, people know the second.
                    known = std::strspn(name, "_") < std::strspn(known, "_") ? name : known;
                }
            }
        }
    }

    std::optional<Dwarf_Die> subprogramAt(Dwarf_Die& unit, std::uint64_t offset) {
        const auto [subprograms, isNew] = m_subprogramsByUnit.try_emplace(dwarf_dieoffset(&unit));
        if (isNew) {
            forEachSubprogram(unit, [&ranges = subprograms->second](Dwarf_Die& subprogram) {
                forEachRange(subprogram,
                             [&](Dwarf_Addr start, Dwarf_Addr end) { ranges.try_emplace(start, end, subprogram); });
            });
        }
        return holder(subprograms->second, offset);
    }

    void addInlinedCalls(Dwarf_Die& unit, std::uint64_t offset, std::vector<SourceFrame>& frames) {
        std::optional<Dwarf_Die> subprogram = subprogramAt(unit, offset);
        if (!subprogram) {
            return;
        }
        Dwarf_Files* files = nullptr;
        dwarf_getsrcfiles(&unit, &files, nullptr);
        std::vector<Dwarf_Die> calls;
        for (findInlinedCalls(*subprogram, offset, calls); !calls.empty(); calls.pop_back()) {
            Dwarf_Die& call = calls.back();
            const std::string symbol = textOf(call, DW_AT_linkage_name);
            frames.back().function = symbol.empty() ? textOf(call, DW_AT_name) : demangle(symbol);
            frames.push_back({{},
                              pathIn(unit, dwarf_filesrc(files, numberOf(call, DW_AT_call_file), nullptr, nullptr)),
                              static_cast<std::int64_t>(numberOf(call, DW_AT_call_line)),
                              m_path});
        }
    }

    std::string m_path;
    ElfFile m_file;
    ElfFile m_debugFile;
    Ranges<const char*> m_functions;
    Ranges<Dwarf_Die> m_units;
    std::map<Dwarf_Off, Ranges<Dwarf_Die>> m_subprogramsByUnit;
};

ModuleSymbols::ModuleSymbols(const std::string& file, const std::string& name)
    : m_tables(std::make_unique<Tables>(file, name)) {}

ModuleSymbols::~ModuleSymbols() = default;

std::vector<SourceFrame> ModuleSymbols::framesAt(std::uint64_t offset) {
    return m_tables->framesAt(offset);
}

} // namespace wg
