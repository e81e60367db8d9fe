#include "core/run/doctor/device_code.h"

#include <fmt/core.h>
#include <gelf.h>

#include <cstring>
#include <memory>

namespace wg {
namespace {

// NVIDIA does not document a fat binary. These are as nvcc 13.0 writes them.
constexpr std::uint32_t kMagic = 0xBA55ED50;
constexpr std::uint16_t kPtxKind = 1;
constexpr std::uint16_t kCubinKind = 2;
constexpr std::uint64_t kDebugFlag = 0x2;
constexpr std::uint64_t kCompressedFlags = 0xB000;
constexpr std::uint64_t kArchitectureFlag = 0x100000;
constexpr std::uint64_t kFamilyFlag = 0x200000;

struct FatHeader {
    std::uint32_t magic;
    std::uint16_t version, headerBytes;
    std::uint64_t bodyBytes;
};

struct EntryHeader {
    std::uint16_t kind, version;
    std::uint32_t headerBytes;
    std::uint64_t bodyBytes;
    std::uint32_t compressedBytes, optionsOffset, codeVersion, capability, sourceNameOffset, sourceNameBytes;
    std::uint64_t flags;
};

/// Takes one header and its body off the front. False if what is left is not whole.
template <typename Header>
bool take(std::string_view& rest, Header& header, std::string_view& body) {
    if (rest.size() < sizeof(Header)) {
        return false;
    }
    std::memcpy(&header, rest.data(), sizeof(Header));
    if (header.headerBytes < sizeof(Header) || header.headerBytes > rest.size() ||
        header.bodyBytes > rest.size() - header.headerBytes) {
        return false;
    }
    body = rest.substr(header.headerBytes, header.bodyBytes);
    rest.remove_prefix(header.headerBytes + body.size());
    return true;
}

/// As in sm_90a and sm_100f.
char suffixOfTarget(std::uint64_t flags) {
    if ((flags & kArchitectureFlag) != 0) {
        return 'a';
    }
    return (flags & kFamilyFlag) != 0 ? 'f' : '\0';
}

void readEntries(std::string_view entries, DeviceCode& code) {
    constexpr std::uint32_t kLargestCapability = 10'000;
    EntryHeader entry{};
    for (std::string_view body; take(entries, entry, body);) {
        if ((entry.kind == kPtxKind || entry.kind == kCubinKind) && entry.capability < kLargestCapability) {
            code.targets.insert(
                {entry.kind == kPtxKind, static_cast<int>(entry.capability), suffixOfTarget(entry.flags)});
            code.isDebug = code.isDebug || (entry.flags & kDebugFlag) != 0;
            // nvcc names the source only when it keeps lines.
            code.hasLineInfo = code.hasLineInfo || ((entry.flags & kCompressedFlags) != 0
                                                        ? entry.sourceNameBytes > 0
                                                        : body.find(".debug_line") != std::string_view::npos);
        }
    }
}

void readFatBinaries(std::string_view section, DeviceCode& code) {
    FatHeader header{};
    for (std::string_view entries; take(section, header, entries) && header.magic == kMagic;) {
        readEntries(entries, code);
        section.remove_prefix(std::min(section.find_first_not_of('\0'), section.size()));
    }
}

} // namespace

bool CodeTarget::runsOn(int gpuCapability) const {
    const bool isSameFamily = gpuCapability / 10 == capability / 10;
    return suffix == 'a' ? gpuCapability == capability
                         : gpuCapability >= capability && (isSameFamily || (isPtx && suffix == 0));
}

std::string CodeTarget::name() const {
    return fmt::format("{}_{}{}", isPtx ? "compute" : "sm", capability, std::string(suffix != 0 ? 1 : 0, suffix));
}

DeviceCode deviceCodeOf(const std::filesystem::path& program) {
    DeviceCode code;
    elf_version(EV_CURRENT);
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(program.c_str(), "rbe"), std::fclose);
    const std::unique_ptr<Elf, int (*)(Elf*)> elf(
        file ? elf_begin(fileno(file.get()), ELF_C_READ_MMAP, nullptr) : nullptr, elf_end);
    std::size_t names = 0;
    if (elf_getshdrstrndx(elf.get(), &names) != 0) {
        return code;
    }
    for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf.get(), section)) != nullptr;) {
        GElf_Shdr header{};
        const char* name =
            gelf_getshdr(section, &header) != nullptr ? elf_strptr(elf.get(), names, header.sh_name) : nullptr;
        const Elf_Data* data =
            name != nullptr && std::string_view(name) == ".nv_fatbin" ? elf_rawdata(section, nullptr) : nullptr;
        if (data != nullptr && data->d_buf != nullptr) {
            readFatBinaries({static_cast<const char*>(data->d_buf), data->d_size}, code);
        }
    }
    return code;
}

} // namespace wg
