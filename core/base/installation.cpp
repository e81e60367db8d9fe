#include "core/base/installation.h"

namespace fs = std::filesystem;

namespace wg::installation {
namespace {

/// Executables lie one folder below it.
fs::path prefix() {
    return fs::read_symlink("/proc/self/exe").parent_path().parent_path();
}

} // namespace

fs::path commandLine() {
    return prefix() / "bin/warpglass";
}

fs::path window() {
    return prefix() / "bin/warpglass-gui";
}

fs::path collector() {
    return prefix() / "lib/warpglass/libwarpglass-collector.so";
}

fs::path timers() {
    return prefix() / "lib/warpglass/libwarpglass-timers.so";
}

fs::path mpiLibrary() {
    return prefix() / "lib/warpglass/libwarpglass-mpi.so";
}

fs::path probe() {
    return prefix() / "lib/warpglass/warpglass-probe";
}

fs::path supervisor() {
    return prefix() / "lib/warpglass/wg-supervisor";
}

fs::path example() {
    return prefix() / "lib/warpglass/examples/pipeline";
}

fs::path kit() {
    return fs::exists(prefix() / "lib/warpglass/kit") ? prefix() / "lib/warpglass/kit" : prefix();
}

fs::path demoSession() {
    return prefix() / "share/warpglass/demo.wgdb";
}

fs::path tunedDemoSession() {
    return prefix() / "share/warpglass/demo-tuned.wgdb";
}

fs::path pyTorchDemoSession() {
    return prefix() / "share/warpglass/demo-pytorch.wgdb";
}

fs::path ranksDemoSession() {
    return prefix() / "share/warpglass/demo-ranks.wgdb";
}

bool isDemo(const fs::path& session) {
    std::error_code unreachable;
    return fs::equivalent(fs::absolute(session, unreachable).parent_path(), demoSession().parent_path(), unreachable);
}

fs::path sourceFile(const fs::path& path) {
    std::error_code unreachable;
    const bool isMissingExample =
        path.parent_path().string().ends_with("resources/examples") && !fs::exists(path, unreachable);
    return isMissingExample ? prefix() / "share/warpglass/examples" / path.filename() : path;
}

} // namespace wg::installation
