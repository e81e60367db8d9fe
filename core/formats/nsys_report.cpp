#include "core/formats/nsys_report.h"

#include "core/launch/run_checks.h"
#include "core/model/error.h"
#include "core/model/text.h"
#include "core/store/files.h"

#include <csignal>
#include <thread>

namespace fs = std::filesystem;

namespace wg {

fs::path exportNsysReport(const fs::path& report, const fs::path& scratchFolder, const Progress& progress) {
    const std::string advice =
        fmt::format("Export it with a version at least as new as the one that recorded it, and open the result: {}",
                    shellWords({"nsys", "export", "--type", "sqlite", report}));
    fs::path nsys;
    try {
        nsys = resolveExecutable({"nsys"});
    } catch (const Error&) {
        throw Error("'{}' is an Nsight Systems report, which only 'nsys' can read, and that is not on PATH. {}",
                    report.string(), advice);
    }
    // Through a link, since nsys goes by the ending and may write beside its input.
    const fs::path folder = fs::absolute(scratchFolder);
    const fs::path link = folder / (report.extension() == ".qdrep" ? "report.qdrep" : "report.nsys-rep");
    fs::path output = folder / "report.sqlite";
    fs::create_symlink(fs::absolute(report), link);
    ChildProcess exporter({nsys,
                           {"nsys", "export", "--type", "sqlite", "--output", output, link},
                           environmentWith({}),
                           folder,
                           folder / "nsys.log"});
    try {
        for (; !exporter.poll(); std::this_thread::sleep_for(std::chrono::milliseconds(20))) {
            progress(Stage::Unpacking, 0);
        }
    } catch (const Cancelled&) {
        exporter.sendSignal(SIGKILL);
        exporter.wait();
        throw;
    }
    // A failed export leaves part of a database behind.
    if (exporter.wait().asShellStatus() != 0 || !fs::exists(output)) {
        std::string log = readHead(folder / "nsys.log", 65536);
        log.erase(log.find_last_not_of(" \r\n.") + 1);
        throw Error("'nsys export' failed on '{}': {}. {}", report.string(),
                    printable(log.substr(log.find_last_of("\r\n") + 1)), advice);
    }
    return output;
}

} // namespace wg
