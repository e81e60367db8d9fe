#pragma once

#include "collector/spool/file_request.h"

#include <string>

namespace wg::collector {

/// The launcher's folder, as the environment named it when the collector first looked.
class SpoolFolder {
public:
    SpoolFolder();

    [[nodiscard]] bool isNamed() const { return !m_path.empty(); }
    /// A descriptor, or -1 with errno set. A process that may not open the file itself gets it from the supervisor.
    [[nodiscard]] int open(const std::string& name, spool::FileAccess access) const;

private:
    [[nodiscard]] int askSupervisor(const std::string& name, spool::FileAccess access) const;

    std::string_view m_path;
    std::string_view m_supervisor;
};

} // namespace wg::collector
