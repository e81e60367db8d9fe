#pragma once

#include <filesystem>
#include <fstream>
#include <memory>
#include <optional>
#include <string_view>

namespace wg {

/// Streams base64 text of gzip data into a file. Data that is not gzip is written as it is.
class PayloadUnpacker {
public:
    /// Errors blame `displayName`, the document that holds the payload.
    PayloadUnpacker(std::filesystem::path output, std::string displayName);
    ~PayloadUnpacker();

    void feed(std::string_view base64);
    /// The next text is encoded on its own, but its data carries on from here.
    void endPiece();
    /// True if the data so far ends with a whole gzip member.
    [[nodiscard]] bool isAtEnd() const { return m_isAtEnd; }
    [[nodiscard]] const std::filesystem::path& output() const { return m_outputPath; }

private:
    struct Decoders;

    void inflateInto(std::string_view gzip);
    void write(std::string_view data);

    std::filesystem::path m_outputPath;
    std::string m_displayName;
    std::ofstream m_output;
    std::unique_ptr<Decoders> m_decoders;
    std::optional<bool> m_isGzip;
    bool m_isAtEnd = true;
};

} // namespace wg
