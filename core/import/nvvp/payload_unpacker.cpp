#include "core/import/nvvp/payload_unpacker.h"

#include "core/base/error.h"

#define ZLIB_CONST
#include <zlib.h>
extern "C" {
#include <b64/cdecode.h>
}

#include <cstring>
#include <vector>

namespace wg {

struct PayloadUnpacker::Decoders {
    base64_decodestate base64{};
    z_stream gzip{};
    std::vector<char> inflated = std::vector<char>(std::size_t{1} << 18U);
};

PayloadUnpacker::PayloadUnpacker(std::filesystem::path output, std::string displayName)
    : m_outputPath(std::move(output)), m_displayName(std::move(displayName)), m_output(m_outputPath, std::ios::binary),
      m_decoders(std::make_unique<Decoders>()) {
    constexpr int kGzipWindowBits = 16 + MAX_WBITS;
    base64_init_decodestate(&m_decoders->base64);
    if (inflateInit2(&m_decoders->gzip, kGzipWindowBits) != Z_OK) {
        throw std::bad_alloc();
    }
}

PayloadUnpacker::~PayloadUnpacker() {
    inflateEnd(&m_decoders->gzip);
}

void PayloadUnpacker::feed(std::string_view base64) {
    std::string data(base64.size() + 1, '\0');
    data.resize(static_cast<std::size_t>(
        base64_decode_block(base64.data(), static_cast<int>(base64.size()), data.data(), &m_decoders->base64)));
    if (data.empty()) {
        return;
    }
    if (!m_isGzip) {
        m_isGzip = data.front() == '\x1f';
    }
    if (*m_isGzip) {
        inflateInto(data);
    } else {
        write(data);
    }
}

void PayloadUnpacker::endPiece() {
    base64_init_decodestate(&m_decoders->base64);
    m_output.flush();
    write({});
}

void PayloadUnpacker::inflateInto(std::string_view gzip) {
    z_stream& stream = m_decoders->gzip;
    std::vector<char>& buffer = m_decoders->inflated;
    stream.next_in = reinterpret_cast<const Bytef*>(gzip.data());
    stream.avail_in = static_cast<uInt>(gzip.size());
    do {
        stream.next_out = reinterpret_cast<Bytef*>(buffer.data());
        stream.avail_out = static_cast<uInt>(buffer.size());
        const int code = inflate(&stream, Z_NO_FLUSH);
        if (code != Z_OK && code != Z_STREAM_END && code != Z_BUF_ERROR) {
            throw Error("'{}' is damaged: the recording inside it does not unpack ({}).", m_displayName,
                        stream.msg != nullptr ? stream.msg : "bad gzip data");
        }
        write({buffer.data(), buffer.size() - stream.avail_out});
        m_isAtEnd = code == Z_STREAM_END;
        if (m_isAtEnd) {
            inflateReset(&stream);
        }
    } while (stream.avail_in > 0 || (stream.avail_out == 0 && !m_isAtEnd));
}

void PayloadUnpacker::write(std::string_view data) {
    if (!m_output.write(data.data(), static_cast<std::streamsize>(data.size()))) {
        throw Error("Cannot unpack '{}' into '{}': {}.", m_displayName, m_outputPath.parent_path().string(),
                    std::strerror(errno));
    }
}

} // namespace wg
