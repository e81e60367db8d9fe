#pragma once

#include "core/base/error.h"
#include "core/import/spool/spool_importer.h"
#include "core/run/launch/target.h"
#include "core/run/record/live_picture.h"
#include "core/run/record/recording_output.h"

namespace wg {

struct RecordRequest {
    RunSettings run;
    /// If empty, the first free PROGRAM-N.wgdb in `defaultFolder`.
    std::filesystem::path output;
    std::filesystem::path defaultFolder;
    bool force = false;
    /// Where the program's own output goes, to be stored too; if empty, it shares our terminal.
    std::filesystem::path consoleFile;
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
    /// The program has ended, and these children of it are being waited for. It is called again when they change.
    std::function<void(const std::string& children)> onWaiting = [](const std::string&) {};
};

/// The program failed and recorded nothing, so the file that it was to replace was left as it was.
class FruitlessRun : public Error {
public:
    FruitlessRun(const Error& error, std::optional<ExitStatus> programStatus) : Error(error), status(programStatus) {}

    /// Empty if it was lost sight of.
    std::optional<ExitStatus> status;
};

/// Runs a program with the collector injected, and follows its spools into a session.
class Recorder {
public:
    /// Starts the program. If that fails it throws `Error`, and no file has changed. `whileConnecting` may cancel.
    explicit Recorder(RecordRequest request, const Progress& whileConnecting = ignoreProgress);

    [[nodiscard]] const std::filesystem::path& output() const { return m_output.path(); }
    [[nodiscard]] const TargetStart& start() const { return m_target->start(); }

    /// Returns when the program and its children have ended and the session is finished, or throws `FruitlessRun`. If
    /// the session cannot be written, the program still runs to its end, and the `Error` says where its spools were
    /// kept.
    TargetEnd run(const RecordHooks& hooks);

private:
    void beginSession();
    void follow(SpoolImporter& spools, const RecordHooks& hooks);
    [[nodiscard]] bool hasRecorded(const SpoolImporter& spools) const;
    void describeRun(SpoolImporter& spools, const TargetEnd& end);

    RecordRequest m_request;
    RecordingOutput m_output;
    /// Only while somebody watches.
    std::optional<LiveTail> m_tail;
    std::optional<SessionWriter> m_writer;
    std::unique_ptr<Target> m_target;
};

} // namespace wg
