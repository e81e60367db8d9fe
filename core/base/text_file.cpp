#include "core/base/text_file.h"

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/handoff.h"

#include <zlib.h>

#include <cerrno>
#include <cstring>
#include <memory>
#include <string>

namespace wg {
namespace {

/// Throws `Error` if the file cannot be written.
class GzipBuffer : public std::streambuf {
public:
    GzipBuffer(const std::filesystem::path& path, bool isPacked, std::string displayName)
        : m_displayName(std::move(displayName)), m_file(gzopen(path.c_str(), isPacked ? "wbe3" : "wbeT"), gzclose) {
        check(m_file != nullptr);
        gzbuffer(m_file.get(), kBlockBytes / 2);
    }

    void close() {
        m_blocks.flush();
        check(gzclose(m_file.release()) == Z_OK);
    }

protected:
    std::streamsize xsputn(const char* text, std::streamsize bytes) override {
        if (m_blocks.filling().append(text, static_cast<std::size_t>(bytes)).size() >= kBlockBytes) {
            m_blocks.send();
        }
        return bytes;
    }
    int_type overflow(int_type letter) override {
        m_blocks.filling() += traits_type::to_char_type(letter);
        return letter;
    }

private:
    static constexpr unsigned kBlockBytes = 1U << 18U;
    static constexpr std::size_t kBlocksUnderWay = 4;

    void check(bool hasSucceeded) const {
        if (!hasSucceeded) {
            throw Error("Cannot write '{}': {}.", m_displayName, std::strerror(errno));
        }
    }

    std::string m_displayName;
    std::unique_ptr<gzFile_s, int (*)(gzFile)> m_file;
    Handoff<std::string> m_blocks{[this](const std::string& block) {
                                      check(gzfwrite(block.data(), 1, block.size(), m_file.get()) == block.size());
                                  },
                                  kBlocksUnderWay};
};

} // namespace

void writeTextFile(const std::filesystem::path& output, bool force, const std::function<void(std::ostream&)>& write,
                   Packing packing) {
    const StagedFile staged(output, force);
    GzipBuffer buffer(staged.path(), packing == Packing::ByName && output.extension() == ".gz", output.string());
    std::ostream out(&buffer);
    // Otherwise the stream would swallow what its buffer throws.
    out.exceptions(std::ios::badbit);
    write(out);
    buffer.close();
    staged.commit();
}

} // namespace wg
