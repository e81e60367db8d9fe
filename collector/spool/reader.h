#pragma once

#include "collector/spool/format.h"

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>

namespace wg::spool {

struct Record {
    RecordType type{};
    std::string_view fixed;
    std::string_view text;

    /// Fields that the writer did not have keep their defaults.
    template <typename Fixed>
    [[nodiscard]] Fixed as() const {
        Fixed value;
        std::memcpy(static_cast<void*>(&value), fixed.data(), std::min(fixed.size(), sizeof(Fixed)));
        return value;
    }
};

/// Follows one spool, while it is written or afterwards. It holds no file open, as a job may have thousands.
class Reader {
public:
    explicit Reader(std::filesystem::path path) : m_path(std::move(path)) {}

    /// Empty until the process has written it.
    [[nodiscard]] std::optional<FileHeader> readHeader() const;
    /// Visits the records that are new since the last call. Those of one thread come in the order written.
    void poll(const std::function<void(const Record&)>& visit, const std::function<void(double share)>& onBlock);
    /// True if the file was cut, or a record made no sense. What came before it was still read.
    [[nodiscard]] bool isDamaged() const { return m_isDamaged; }
    /// Asks the collector to take everything from CUPTI now. It answers with `hasFlushedAll`.
    void requestFlush() const;

private:
    void visitRecords(std::string_view bytes, const std::function<void(const Record&)>& visit);

    std::filesystem::path m_path;
    /// For each block that may still grow, how many of its bytes have been read.
    std::map<std::size_t, std::uint32_t> m_openBlocks;
    std::size_t m_knownBlocks = 0;
    bool m_isDamaged = false;
};

} // namespace wg::spool
