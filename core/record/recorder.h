#pragma once

#include "core/formats/spool_importer.h"
#include "core/launch/target.h"
#include "core/record/live_picture.h"

namespace wg {

struct RecordRequest {
    RunSettings run;
    /// If empty, the first free PROGRAM-N.wgdb in `defaultFolder`.
    std::filesystem::path output;
    std::filesystem::path defaultFolder;
    bool force = false;
    /// Where the program's own output goes, to be stored too; if empty, it shares our terminal.
    std::filesystem::path consoleFile;
    /// In a job of which each rank is recorded by itself.
    MaybeInt rank;
    /// Instead of starting a program, takes over this earlier run on `run.host`.
    std::string fetchedRun;
};

struct RecordHooks {
    /// Ends the program and keeps what was recorded.
    std::stop_token stop;
    /// Nothing is kept while it is true. It is set back if the program cannot be paused any more.
    std::shared_ptr<std::atomic<bool>> isPaused = std::make_shared<std::atomic<bool>>();
    /// If set, it is called about three times a second while events arrive.
    std::function<void(LivePicture)> onPicture;
    Progress progress = ignoreProgress;
};

/// Runs a program with the collector injected, and follows its spools into a session.
class Recorder {
public:
    /// Starts the program. If that fails it throws `Error`, and no file has changed. `whileConnecting` may cancel.
    explicit Recorder(RecordRequest request, const Progress& whileConnecting = ignoreProgress);

    [[nodiscard]] const std::filesystem::path& output() const { return m_output.path(); }
    [[nodiscard]] const TargetStart& start() const { return m_target->start(); }

    /// Returns when the program has ended and the session is finished. If the session cannot be written, the program
    /// still runs to its end, and the `Error` says where its spools were kept.
    TargetEnd run(const RecordHooks& hooks);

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

    void follow(SessionWriter& writer, SpoolImporter& spools, LiveTail& tail, const RecordHooks& hooks);
    void describeRun(SessionWriter& writer, SpoolImporter& spools, const TargetEnd& end) const;

    RecordRequest m_request;
    OutputName m_output;
    TempFolder m_spoolFolder;
    std::unique_ptr<Target> m_target;
};

} // namespace wg
