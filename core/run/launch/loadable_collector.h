#pragma once

#include "core/base/files.h"

#include <optional>

namespace wg {

/// A collector that every process of a job can load. A job that root starts may become any user, to whom an
/// installation under /root is closed; it then gets a copy, which lasts as long as this object.
class LoadableCollector {
public:
    LoadableCollector();

    [[nodiscard]] const std::filesystem::path& path() const { return m_path; }

private:
    std::filesystem::path m_path;
    std::optional<TempFolder> m_copyFolder;
};

} // namespace wg
