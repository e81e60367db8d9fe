#include "core/base/text_file.h"

#include "core/base/error.h"
#include "core/base/files.h"

#include <zlib.h>

#include <cstring>

namespace wg {
namespace {

/// zlib does the buffering.
class GzipBuffer : public std::streambuf {
public:
    GzipBuffer(const std::filesystem::path& path, bool isPacked)
        : m_file(gzopen(path.c_str(), isPacked ? "wbe3" : "wbeT"), gzclose) {
        constexpr unsigned kBufferBytes = 1U << 17U;
        gzbuffer(m_file.get(), kBufferBytes);
    }

    bool close() { return gzclose(m_file.release()) == Z_OK; }

protected:
    std::streamsize xsputn(const char* text, std::streamsize bytes) override {
        return static_cast<std::streamsize>(gzfwrite(text, 1, static_cast<std::size_t>(bytes), m_file.get()));
    }
    int_type overflow(int_type c) override { return gzputc(m_file.get(), c); }

private:
    std::unique_ptr<gzFile_s, int (*)(gzFile)> m_file;
};

} // namespace

void writeTextFile(const std::filesystem::path& output, bool force, const std::function<void(std::ostream&)>& write) {
    const StagedFile staged(output, force);
    GzipBuffer buffer(staged.path(), output.extension() == ".gz");
    std::ostream out(&buffer);
    write(out);
    if (!buffer.close() || !out) {
        throw Error("Cannot write '{}': {}.", output.string(), std::strerror(errno));
    }
    staged.commit();
}

} // namespace wg
