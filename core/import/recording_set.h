#pragma once

#include "core/import/input_list.h"
#include "core/storage/session.h"

namespace wg {

/// The recordings in some files, folders and archives, to be read one by one and not merged.
class RecordingSet {
public:
    /// The session's `sourcePath` is the recording's name. The progress only serves to cancel.
    using Visitor = std::function<void(std::size_t number, const SessionPtr& session, const Progress& cancellation)>;

    /// It is quick, as it does not look into archives.
    static bool mayHoldMoreThan(std::size_t recordings, const std::vector<std::filesystem::path>& paths);

    RecordingSet(const std::vector<std::filesystem::path>& paths, const Progress& progress);

    [[nodiscard]] std::size_t size() const { return m_list.inputs.size(); }
    /// What was left out, and why.
    [[nodiscard]] const std::vector<Diagnostic>& diagnostics() const { return m_list.diagnostics; }

    /// On several threads. Each session lasts only for its visit.
    void forEach(const Progress& progress, const Visitor& visit);

    /// One of the recordings in `paths`, by the name that `forEach` gave it.
    static SessionPtr open(const std::vector<std::filesystem::path>& paths, const std::filesystem::path& name,
                           const Progress& progress);

private:
    TempFolder m_scratch;
    InputList m_list;
};

} // namespace wg
