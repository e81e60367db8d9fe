#include "collector/common/cupti_locator.h"

#include "collector/common/environment.h"
#include "collector/spool/format.h"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <vector>

namespace fs = std::filesystem;

namespace wg::collector {
namespace {

constexpr const char* kCupti13 = "libcupti.so.13";
constexpr const char* kCupti12 = "libcupti.so.12";
constexpr long kFirstCuda13Driver = 580;

/// The real path of the first loaded library whose file name starts so, or an empty path.
fs::path loadedLibrary(std::string_view prefix) {
    struct Search {
        std::string_view prefix;
        const char* found;
    } search{prefix, nullptr};
    dl_iterate_phdr(
        [](dl_phdr_info* info, std::size_t, void* data) {
            auto& wanted = *static_cast<Search*>(data);
            const std::string_view path = info->dlpi_name;
            wanted.found = path.substr(path.rfind('/') + 1).starts_with(wanted.prefix) ? info->dlpi_name : nullptr;
            return wanted.found == nullptr ? 0 : 1;
        },
        &search);
    std::error_code ignored;
    return search.found == nullptr ? fs::path() : fs::canonical(search.found, ignored);
}

/// We are called from inside cuInit, so the driver's version is read from its file name, not asked for.
std::vector<const char*> usableSonames() {
    constexpr std::string_view kDriverPrefix = "libcuda.so.";
    const std::string driver = loadedLibrary(kDriverPrefix).filename();
    const long driverMajor =
        driver.starts_with(kDriverPrefix) ? std::strtol(&driver[kDriverPrefix.size()], nullptr, 10) : 0;
    // WSL's driver is named libcuda.so.1, which says nothing.
    if (driverMajor > 1 && driverMajor < kFirstCuda13Driver) {
        return {kCupti12};
    }
    return {kCupti13, kCupti12};
}

/// The folders in `parent` whose names start so, the highest version first.
std::vector<fs::path> foldersIn(const fs::path& parent, std::string_view prefix) {
    std::vector<fs::path> found;
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(parent, ignored)) {
        if (entry.path().filename().string().starts_with(prefix)) {
            found.push_back(entry.path());
        }
    }
    std::ranges::sort(found, [](const fs::path& a, const fs::path& b) { return strverscmp(a.c_str(), b.c_str()) > 0; });
    return found;
}

std::vector<fs::path> installationRoots() {
    std::error_code ignored;
    // What the program runs on comes first: its CUDA runtime, and its Python.
    const fs::path runtimeRoot = loadedLibrary("libcudart.so").parent_path().parent_path();
    std::vector<fs::path> roots{runtimeRoot, runtimeRoot.parent_path() / "cuda_cupti"};
    for (const char* name : {"CUDA_HOME", "CUDA_PATH", "VIRTUAL_ENV", "CONDA_PREFIX"}) {
        roots.emplace_back(variable(name));
    }
    for (std::string_view rest = variable("PATH"); !rest.empty();) {
        const std::size_t length = std::min(rest.find(':'), rest.size());
        if (const fs::path nvcc = fs::canonical(fs::path(rest.substr(0, length)) / "nvcc", ignored); !nvcc.empty()) {
            roots.push_back(nvcc.parent_path().parent_path());
        }
        rest.remove_prefix(std::min(length + 1, rest.size()));
    }
    std::ranges::copy(foldersIn("/usr/local", "cuda"), std::back_inserter(roots));
    roots.emplace_back("/opt/cuda");
    roots.emplace_back(WARPGLASS_BUILD_TOOLKIT);
    std::erase_if(roots, [](const fs::path& root) { return !root.is_absolute(); });
    return roots;
}

std::vector<fs::path> libraryFolders(const fs::path& root) {
    std::vector<fs::path> folders{root / "extras/CUPTI/lib64", root / "lib64", root / "lib"};
    for (const fs::path& python : foldersIn(root / "lib", "python3")) {
        folders.push_back(python / "site-packages/nvidia/cu13/lib");
        folders.push_back(python / "site-packages/nvidia/cuda_cupti/lib");
    }
    return folders;
}

void* load(const fs::path& file) {
    return dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
}

LoadedCupti found(void* handle) {
    link_map* map = nullptr;
    return {handle, dlinfo(handle, RTLD_DI_LINKMAP, &map) == 0 ? map->l_name : ""};
}

void* loadFrom(const std::vector<fs::path>& folders, const std::vector<const char*>& sonames) {
    for (const fs::path& folder : folders) {
        for (const char* soname : sonames) {
            if (void* handle = load(folder / soname)) {
                return handle;
            }
        }
    }
    return nullptr;
}

} // namespace

LoadedCupti locateCupti() {
    for (const char* soname : {kCupti13, kCupti12}) {
        if (void* handle = dlopen(soname, RTLD_NOW | RTLD_NOLOAD)) {
            return found(handle);
        }
    }
    const std::vector<const char*> sonames = usableSonames();
    if (const fs::path configured = variable(spool::kCuptiVariable); !configured.empty()) {
        std::error_code ignored;
        void* handle = fs::is_directory(configured, ignored) ? loadFrom({configured}, sonames) : load(configured);
        return handle != nullptr ? found(handle) : LoadedCupti{nullptr, dlerror()};
    }
    for (const fs::path& root : installationRoots()) {
        if (void* handle = loadFrom(libraryFolders(root), sonames)) {
            return found(handle);
        }
    }
    if (void* handle = loadFrom({fs::path()}, sonames)) {
        return found(handle);
    }
    return {
        nullptr,
        std::string(sonames.size() == 1 ? "this driver needs libcupti.so.12, which is" : "libcupti.so.13 and .12 are") +
            " not in CUDA_HOME, beside nvcc, in /usr/local/cuda, in the Python environment or on the library path"};
}

} // namespace wg::collector
