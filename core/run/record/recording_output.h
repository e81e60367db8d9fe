#pragma once

#include "core/base/files.h"
#include "core/base/recording_lock.h"

#include <optional>

namespace wg {

/// The name that a recording is saved under, and the spool folder beside it. No other recording can take the name
/// meanwhile. A file that had it waits in the folder, and gets its name back unless `keep` is called.
class RecordingOutput {
public:
    /// Both throw `Error` if it may not be written.
    static RecordingOutput named(const std::filesystem::path& path, bool force);
    /// The first free STEM-N.wgdb.
    static RecordingOutput firstFree(const std::filesystem::path& folder, const std::string& stem);
    RecordingOutput(const RecordingOutput&) = delete;
    ~RecordingOutput();

    [[nodiscard]] const std::filesystem::path& path() const { return m_path; }
    [[nodiscard]] const std::filesystem::path& spoolFolder() const { return m_spoolFolder->path(); }
    /// Whether an earlier file is still waiting.
    [[nodiscard]] bool replacesFile() const { return m_replacesFile; }

    /// The new session stays, and the earlier file is deleted.
    void keep();
    /// The new session stays, and so does the folder with all that is in it.
    void keepWithSpools();

private:
    RecordingOutput(std::filesystem::path path, bool isPlaceholder);

    std::filesystem::path m_path;
    RecordingLock m_lock;
    std::optional<TempFolder> m_spoolFolder;
    bool m_replacesFile = false;
    bool m_isKept = false;
};

} // namespace wg
