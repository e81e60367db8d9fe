#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>

namespace wg {

/// A file that has no name, and so is never left behind. Its methods throw `Error`, as when the disk is full.
class ScratchFile {
public:
    /// It lies on the disk of `folder`. `advice` ends its errors.
    explicit ScratchFile(std::filesystem::path folder, std::string advice = "");
    ScratchFile(ScratchFile&& other) noexcept;
    ScratchFile& operator=(ScratchFile&&) = delete;
    ~ScratchFile();

    [[nodiscard]] int descriptor() const { return m_descriptor; }
    void write(std::int64_t offset, std::span<const std::byte> bytes) const;
    void read(std::int64_t offset, std::span<std::byte> bytes) const;
    /// Claims the room now. Through a mapping, a full disk would be a signal and not an error.
    void reserve(std::int64_t offset, std::int64_t bytes) const;

private:
    [[noreturn]] void throwFailure(std::string_view verb, int code) const;

    std::filesystem::path m_folder;
    std::string m_advice;
    int m_descriptor = -1;
};

} // namespace wg
