#include "core/run/sample/code_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

namespace wg::sample {
namespace {

constexpr std::size_t kMostRules = 100'000;

} // namespace

CodeFile::CodeFile(const std::string& path, std::string name) : m_name(std::move(name)) {
    // Opening a device, such as the GPU's, could have effects.
    if (std::error_code ignored; std::filesystem::is_regular_file(path, ignored)) {
        m_descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
        elf_version(EV_CURRENT);
        // Not mapped: a build may truncate it meanwhile, which would be a SIGBUS.
        m_elf = elf_begin(m_descriptor, ELF_C_READ, nullptr);
        m_writtenAt = writtenAt();
        readTables();
    }
}

std::shared_ptr<CodeFile> CodeFile::ofKernel() {
    std::shared_ptr<CodeFile> file(new CodeFile);
    file->m_name = "[vdso]";
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    if (const auto* header = reinterpret_cast<const Elf64_Ehdr*>(getauxval(AT_SYSINFO_EHDR))) {
        const char* start = reinterpret_cast<const char*>(header);
        file->m_image.assign(start, start + header->e_shoff + std::size_t{header->e_shnum} * header->e_shentsize);
        elf_version(EV_CURRENT);
        file->m_elf = elf_memory(file->m_image.data(), file->m_image.size());
        file->readTables();
    }
    return file;
}

CodeFile::~CodeFile() {
    dwarf_cfi_end(m_tables);
    elf_end(m_elf);
    if (m_descriptor >= 0) {
        close(m_descriptor);
    }
}

void CodeFile::readTables() {
    // Version 1, with a count and 32-bit entries relative to the index: what every linker writes.
    constexpr std::string_view kUsualEncodings = "\x01\x1b\x03\x3b";
    constexpr std::size_t kIndexHeaderBytes = 12;
    m_tables = dwarf_getcfi_elf(m_elf);
    GElf_Phdr segment;
    for (int number = 0; gelf_getphdr(m_elf, number, &segment) != nullptr; ++number) {
        if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0) {
            m_code.push_back(segment);
        }
        const Elf_Data* index =
            segment.p_type == PT_GNU_EH_FRAME && segment.p_filesz > kIndexHeaderBytes
                ? elf_getdata_rawchunk(m_elf, static_cast<std::int64_t>(segment.p_offset), segment.p_filesz, ELF_T_WORD)
                : nullptr;
        if (const char* bytes = index != nullptr ? static_cast<const char*>(index->d_buf) : nullptr;
            bytes != nullptr && std::string_view(bytes, kUsualEncodings.size()) == kUsualEncodings) {
            m_indexAddress = segment.p_vaddr;
            m_index = {reinterpret_cast<const IndexEntry*>(bytes + kIndexHeaderBytes),
                       (index->d_size - kIndexHeaderBytes) / sizeof(IndexEntry)};
        }
    }
}

std::string CodeFile::path() const {
    return fmt::format("/proc/self/fd/{}", m_descriptor);
}

std::filesystem::file_time_type CodeFile::writtenAt() const {
    std::error_code ignored;
    return std::filesystem::last_write_time(path(), ignored);
}

std::uint64_t CodeFile::addressOfOffset(std::uint64_t offset) const {
    // A mapping begins at the page that holds its segment's start.
    const auto segment = std::ranges::find_if(
        m_code, [offset](const GElf_Phdr& each) { return offset < each.p_offset + each.p_filesz; });
    return segment == m_code.end() ? offset : offset - segment->p_offset + segment->p_vaddr;
}

std::uint64_t CodeFile::exportedAddress(std::string_view symbol) const {
    for (Elf_Scn* section = nullptr; (section = elf_nextscn(m_elf, section)) != nullptr;) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) == nullptr || header.sh_type != SHT_DYNSYM) {
            continue;
        }
        Elf_Data* const symbols = elf_getdata(section, nullptr);
        GElf_Sym entry;
        for (int index = 0; gelf_getsym(symbols, index, &entry) != nullptr; ++index) {
            const char* name = elf_strptr(m_elf, header.sh_link, entry.st_name);
            if (entry.st_shndx != SHN_UNDEF && name != nullptr && name == symbol) {
                return entry.st_value;
            }
        }
    }
    return 0;
}

std::uint64_t CodeFile::startOfFunction(std::uint64_t address) const {
    const auto after =
        std::ranges::upper_bound(m_index, static_cast<std::int64_t>(address - m_indexAddress), {}, &IndexEntry::start);
    return after == m_index.begin() ? 0 : m_indexAddress + static_cast<std::uint64_t>(std::prev(after)->start);
}

const std::optional<FrameRule>& CodeFile::ruleAt(std::uint64_t address) {
    if (m_rules.size() >= kMostRules) {
        m_rules.clear();
    }
    const auto [found, isNew] = m_rules.try_emplace(address);
    if (isNew && m_tables != nullptr) {
        found->second = FrameRule::at(m_tables, address);
    }
    return found->second;
}

std::vector<SourceFrame> CodeFile::framesAt(std::uint64_t address) {
    if (!m_symbols) {
        // One that has been written over holds the names of other code.
        m_symbols.emplace(writtenAt() == m_writtenAt ? path() : "", m_name);
    }
    return m_symbols->framesAt(address);
}

} // namespace wg::sample
