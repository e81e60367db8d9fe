#pragma once

#include <filesystem>

/// Where Warpglass's own parts are. All are found from the running executable, so the tree can be moved.
namespace wg::installation {

std::filesystem::path commandLine();
std::filesystem::path window();
std::filesystem::path collector();
std::filesystem::path timers();
std::filesystem::path mpiLibrary();
std::filesystem::path probe();
std::filesystem::path supervisor();
std::filesystem::path example();
std::filesystem::path demoSession();
/// The same program, with its faults mended.
std::filesystem::path tunedDemoSession();
std::filesystem::path pyTorchDemoSession();
std::filesystem::path ranksDemoSession();
bool isDemo(const std::filesystem::path& session);
/// What is copied to other machines: the static build if there is one, or else this installation.
std::filesystem::path kit();

/// `path` itself, unless it is an example's source in a checkout that is not here: then our copy of that.
std::filesystem::path sourceFile(const std::filesystem::path& path);

} // namespace wg::installation
