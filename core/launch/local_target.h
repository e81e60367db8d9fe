#pragma once

#include "core/launch/file_tail.h"
#include "core/launch/target.h"

namespace wg {

class LocalTarget : public Target {
public:
    /// Starts it, or throws `Error`. Without a `consoleFile` it shares our terminal.
    LocalTarget(const RunSettings& run, std::filesystem::path spoolFolder, const std::filesystem::path& consoleFile);

    [[nodiscard]] const TargetStart& start() const override { return m_start; }
    bool isRunning(const std::stop_token& stop, const OutputSink& onOutput) override;
    bool setPaused(bool isPaused) override;
    TargetEnd end() override;

    void sendSignal(int signal) { m_program.interrupt(signal); }

private:
    std::filesystem::path m_spoolFolder;
    TargetStart m_start;
    ProfiledProgram m_program;
    FileTail m_console;
};

} // namespace wg
