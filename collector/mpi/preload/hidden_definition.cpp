#include "collector/mpi/preload/hidden_definition.h"

#include <dlfcn.h>
#include <link.h>

#include <array>
#include <climits>
#include <cstddef>
#include <cstring>

namespace wg::collector::mpi {
namespace {

/// Looks in a loaded library and in those that it needs. One that has it stays loaded.
HiddenDefinition findThrough(const char* library, const char* name) {
    void* const scope = library[0] == '\0' ? nullptr : dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
    if (scope == nullptr) {
        return {};
    }
    void* const address = dlsym(scope, name);
    Dl_info found{};
    Dl_info own{};
    if (address == nullptr || dladdr(address, &found) == 0 ||
        dladdr(reinterpret_cast<void*>(&findThrough), &own) == 0 || found.dli_fbase == own.dli_fbase) {
        dlclose(scope);
        return {};
    }
    return {.address = address, .scope = scope, .isForAll = dlsym(scope, "PMPI_Init") != nullptr};
}

struct LibraryQuery {
    std::size_t toSkip = 0;
    std::array<char, PATH_MAX> path{};
};

/// A copy, since opening a library from inside `dl_iterate_phdr` takes the loader's locks in the wrong order.
int copyPath(dl_phdr_info* library, std::size_t /*bytes*/, void* data) {
    auto& query = *static_cast<LibraryQuery*>(data);
    if (query.toSkip-- > 0) {
        return 0;
    }
    std::strncpy(query.path.data(), library->dlpi_name, query.path.size() - 1);
    return 1;
}

/// For an MPI that was loaded with `RTLD_LOCAL`.
HiddenDefinition findInLocalScopes(const char* name, const void* caller) {
    if (Dl_info place{}; dladdr(caller, &place) != 0) {
        if (const HiddenDefinition found = findThrough(place.dli_fname, name); found.address != nullptr) {
            return found;
        }
    }
    // After a tail call, the return address is in another library than the call was.
    HiddenDefinition best;
    LibraryQuery query;
    for (std::size_t index = 1; !best.isForAll; ++index) {
        query.toSkip = index;
        if (dl_iterate_phdr(copyPath, &query) == 0) {
            break;
        }
        if (const HiddenDefinition found = findThrough(query.path.data(), name);
            found.isForAll || best.address == nullptr) {
            best = found;
        }
    }
    return best;
}

} // namespace

HiddenDefinition findHiddenDefinition(const char* name, const void* caller) {
    if (void* const next = dlsym(RTLD_NEXT, name); next != nullptr) {
        return {.address = next, .scope = RTLD_DEFAULT, .isForAll = true};
    }
    const HiddenDefinition found = findInLocalScopes(name, caller);
    // The program must not take our failed look-ups for its own.
    dlerror();
    return found;
}

} // namespace wg::collector::mpi
