#pragma once

#include "core/formats/spool_importer.h"
#include "core/launch/profiled_program.h"
#include "core/store/files.h"

namespace wg {

struct RecordRequest {
    RunSettings run;
    /// If empty, the first free PROGRAM-N.wgdb in `defaultFolder`.
    std::filesystem::path output;
    std::filesystem::path defaultFolder;
    bool force = false;
    /// Where the program's own output goes; if empty, it shares our terminal.
    std::filesystem::path consoleFile;
    /// In a job of which each rank is recorded by itself.
    MaybeInt rank;
};

struct RecordHooks {
    /// Ends the program and keeps what was recorded.
    std::stop_token stop;
    /// Called ten times a second while the program runs, with the number of events so far.
    std::function<void(std::int64_t)> onEvents = [](std::int64_t) {};
    Progress progress = ignoreProgress;
};

/// Runs a program with the collector injected, and follows its spools into a session.
class Recorder {
public:
    /// Starts the program. If that fails it throws `Error`, and no file has changed.
    explicit Recorder(RecordRequest request);

    [[nodiscard]] const std::filesystem::path& output() const { return m_output.path(); }
    [[nodiscard]] int pid() const { return m_program.pid(); }
    /// As the session keeps them.
    [[nodiscard]] const RunSettings& settings() const { return m_request.run; }
    [[nodiscard]] bool wasInterrupted() const { return m_program.wasInterrupted(); }

    /// Returns when the program has ended and the session is finished. If the session cannot be written, the program
    /// still runs to its end, and the `Error` says where its spools were kept.
    ExitStatus run(const RecordHooks& hooks);

private:
    /// A default name is claimed by creating its file, so that simultaneous recordings each get their own.
    class OutputName {
    public:
        explicit OutputName(const RecordRequest& request);
        OutputName(const OutputName&) = delete;
        ~OutputName();

        [[nodiscard]] const std::filesystem::path& path() const { return m_path; }
        /// Clears the way for the new session.
        void take();

    private:
        std::filesystem::path m_path;
        bool m_isPlaceholder = false;
    };

    void follow(SessionWriter& writer, const RecordHooks& hooks);
    void describeEnding(SessionWriter& writer, ExitStatus status) const;

    RecordRequest m_request;
    OutputName m_output;
    TempFolder m_spoolFolder;
    ProfiledProgram m_program;
};

} // namespace wg
