#pragma once

#include "core/base/file_tail.h"
#include "core/run/launch/loadable_library.h"
#include "core/run/launch/missed_processes.h"
#include "core/run/launch/pytorch_hook.h"
#include "core/run/launch/target.h"
#include "core/run/sample/sampler.h"

namespace wg {

class LocalTarget : public Target {
public:
    /// Starts it, or throws `Error`. Without a `consoleFile` it shares our terminal.
    LocalTarget(const RunSettings& run, std::filesystem::path spoolFolder, const std::filesystem::path& consoleFile);

    [[nodiscard]] const TargetStart& start() const override { return m_start; }
    bool isRunning(const std::stop_token& stop, const OutputSink& onOutput) override;
    [[nodiscard]] std::string awaitedChildren() const override { return listChildren(m_program.awaitedChildren()); }
    bool setPaused(bool isPaused) override;
    TargetEnd end() override;

    void sendSignal(int signal) { m_program.interrupt(signal); }

private:
    Command prepare(const RunSettings& run, const std::filesystem::path& consoleFile);

    std::filesystem::path m_spoolFolder;
    TargetStart m_start;
    LoadableLibrary m_collector;
    sample::Method m_sampling;
    std::optional<LoadableLibrary> m_timers;
    std::optional<LoadableLibrary> m_mpi;
    std::optional<PyTorchHook> m_pyTorchHook;
    ProfiledProgram m_program;
    std::optional<sample::Sampler> m_sampler;
    MissedProcesses m_missed;
    FileTail m_console;
};

} // namespace wg
