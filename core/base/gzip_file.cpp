#include "core/base/gzip_file.h"

#include "core/base/error.h"
#include "core/base/progress.h"

#include <zlib.h>

#include <cstring>

namespace wg {

GzipReader::GzipReader(const std::filesystem::path& path) : m_file(gzopen(path.c_str(), "rbe"), gzclose) {
    if (!m_file) {
        throw Error("Cannot read '{}': {}.", path.string(), std::strerror(errno));
    }
    m_fileBytes = static_cast<std::int64_t>(std::filesystem::file_size(path));
}

std::size_t GzipReader::read(std::span<char> buffer) {
    // In pieces, because zlib gives nothing of a piece in which it meets damage.
    constexpr std::size_t kPieceBytes = 16384;
    std::size_t filled = 0;
    for (int got = 1; got > 0 && filled < buffer.size() && !m_isBroken;
         filled += static_cast<std::size_t>(std::max(got, 0))) {
        const std::size_t rest = buffer.size() - filled;
        got = gzread(m_file.get(), buffer.data() + filled,
                     static_cast<unsigned>(gzdirect(m_file.get()) != 0 ? rest : std::min(rest, kPieceBytes)));
        int code = Z_OK;
        gzerror(m_file.get(), &code);
        m_isBroken = got <= 0 && code != Z_OK;
    }
    return filled;
}

double GzipReader::shareRead() const {
    return std::min(shareOf(gzoffset(m_file.get()), m_fileBytes), 1.0);
}

} // namespace wg
