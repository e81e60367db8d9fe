#include "collector/mpi/large_counts.h"

#include "collector/mpi/functions.h"

#include <link.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <cstddef>
#include <span>
#include <string_view>

namespace wg::collector::mpi {
namespace {

#define WG_LARGE_COUNT_NAME(name, ...) std::string_view("MPI_" #name "_c"),
constexpr std::array kLargeCountNames{WG_MPI_FUNCTIONS(WG_LARGE_COUNT_NAME)};

/// Those of its dynamic symbols, each ended by a zero byte.
std::string_view namesIn(const dl_phdr_info& library) {
    const std::span segments(library.dlpi_phdr, library.dlpi_phnum);
    const auto dynamic = std::ranges::find(segments, ElfW(Word){PT_DYNAMIC}, &ElfW(Phdr)::p_type);
    if (dynamic == segments.end()) {
        return {};
    }
    Word address = 0;
    std::size_t bytes = 0;
    for (const auto* entry = std::bit_cast<const ElfW(Dyn)*>(library.dlpi_addr + dynamic->p_vaddr);
         entry->d_tag != DT_NULL; ++entry) {
        address = entry->d_tag == DT_STRTAB ? entry->d_un.d_ptr : address;
        bytes = entry->d_tag == DT_STRSZ ? entry->d_un.d_val : bytes;
    }
    // The loader has added the base already, unless the section is read-only.
    return {std::bit_cast<const char*>(address < library.dlpi_addr ? address + library.dlpi_addr : address), bytes};
}

int noteIfUser(dl_phdr_info* library, std::size_t /*bytes*/, void* found) {
    const std::string_view path = library->dlpi_name;
    // MPI itself and its bindings have these names whether or not they are used.
    const std::string_view names = path.substr(path.rfind('/') + 1).starts_with("libmpi") ? "" : namesIn(*library);
    for (std::size_t at = names.find("MPI_"); at != std::string_view::npos; at = names.find("MPI_", at + 1)) {
        if (std::ranges::count(kLargeCountNames, names.substr(at, names.find('\0', at) - at)) > 0) {
            *static_cast<const char**>(found) = path.empty() ? program_invocation_name : library->dlpi_name;
            return 1;
        }
    }
    return 0;
}

} // namespace

std::string findUserOfLargeCounts() {
    const char* path = "";
    dl_iterate_phdr(noteIfUser, static_cast<void*>(&path));
    return path;
}

} // namespace wg::collector::mpi
