#pragma once

#include "core/import/spool/symbol_finder.h"
#include "core/run/sample/frame_rule.h"

#include <gelf.h>

#include <filesystem>
#include <span>
#include <unordered_map>

namespace wg::sample {

/// A program or library, held open so that it reads the same after it has been rebuilt or deleted. Addresses are those
/// in the file's own tables. If it cannot be read, it simply knows nothing.
class CodeFile {
public:
    /// `name` is what frames call it.
    CodeFile(const std::string& path, std::string name);
    /// The code that the kernel maps into every process.
    static std::shared_ptr<CodeFile> ofKernel();
    CodeFile(const CodeFile&) = delete;
    ~CodeFile();

    [[nodiscard]] const std::string& name() const { return m_name; }
    /// Of the code that lies at an offset in the file.
    [[nodiscard]] std::uint64_t addressOfOffset(std::uint64_t offset) const;
    /// 0 if it exports no such symbol.
    [[nodiscard]] std::uint64_t exportedAddress(std::string_view symbol) const;
    /// By its unwinding tables. 0 if they do not say.
    [[nodiscard]] std::uint64_t startOfFunction(std::uint64_t address) const;
    /// It lasts until the next call.
    const std::optional<FrameRule>& ruleAt(std::uint64_t address);

    /// Slow the first time. One thread may call it while another calls the rest.
    std::vector<SourceFrame> framesAt(std::uint64_t address);

private:
    struct IndexEntry {
        std::int32_t start = 0;
        std::int32_t description = 0;
    };

    CodeFile() = default;
    void readTables();
    [[nodiscard]] std::string path() const;
    [[nodiscard]] std::filesystem::file_time_type writtenAt() const;

    std::string m_name;
    int m_descriptor = -1;
    std::filesystem::file_time_type m_writtenAt;
    std::vector<char> m_image;
    Elf* m_elf = nullptr;
    Dwarf_CFI* m_tables = nullptr;
    std::vector<GElf_Phdr> m_code;
    /// Sorted, and relative to `m_indexAddress`.
    std::span<const IndexEntry> m_index;
    std::uint64_t m_indexAddress = 0;
    std::unordered_map<std::uint64_t, std::optional<FrameRule>> m_rules;
    std::optional<ModuleSymbols> m_symbols;
};

} // namespace wg::sample
