#include "core/run/remote/spool_mirror.h"

#include "collector/spool/control.h"
#include "core/import/spool/spool_importer.h"
#include "core/import/spool/symbol_finder.h"

#include <fstream>

namespace fs = std::filesystem;

namespace wg::remote {
namespace {

template <typename Value>
std::string_view bytesOf(const Value& value) {
    return {reinterpret_cast<const char*>(&value), sizeof(value)};
}

} // namespace

void SpoolSender::queue(const Followed& spool, const spool::Record& record) {
    const spool::RecordHeader header{record.type, static_cast<std::uint16_t>(record.fixed.size()),
                                     static_cast<std::uint32_t>(record.text.size())};
    if (m_records.size() + header.totalBytes() > spool::kBlockCapacityBytes) {
        flush(spool);
    }
    const std::size_t end = m_records.size() + header.totalBytes();
    m_records.append(bytesOf(header)).append(record.fixed).append(record.text).resize(end);
}

void SpoolSender::flush(const Followed& spool) {
    if (!m_records.empty()) {
        m_link.send({Kind::SpoolRecords, std::exchange(m_records, {}), spool.number});
    }
}

void SpoolSender::poll(const std::function<void()>& betweenBlocks) {
    for (const fs::path& path : listSpools(m_folder)) {
        Followed& spool = m_spools.try_emplace(path, Followed{spool::Reader(path), std::ssize(m_spools)}).first->second;
        const std::optional<spool::FileHeader> header = spool.reader.readHeader();
        if (!header) {
            continue;
        }
        // A flag must not claim more than the records that have been sent, so a changed header follows them.
        const auto sendHeader = [&](const spool::FileHeader& sent) {
            if (spool.sentHeader != bytesOf(sent)) {
                m_link.send({Kind::SpoolHeader, spool.sentHeader = bytesOf(sent), spool.number});
            }
        };
        if (spool::FileHeader first = *header; spool.sentHeader.empty()) {
            first.hasFlushedAll = 0;
            sendHeader(first);
        }
        spool.reader.poll(
            [&](const spool::Record& record) {
                queue(spool, record);
                if (record.type == spool::RecordType::StackFrame) {
                    spool.addresses.emplace(record.text, record.as<spool::StackFrame>().offset);
                }
            },
            [&](double) { betweenBlocks(); });
        flush(spool);
        sendHeader(*header);
    }
    if (std::string control = readHead(m_folder / spool::kControlFileName, sizeof(spool::Control));
        control != m_sentControl) {
        m_link.send({Kind::Control, m_sentControl = std::move(control)});
    }
}

void SpoolSender::sendSymbols() {
    SymbolFinder symbols;
    for (const auto& [path, spool] : m_spools) {
        for (const auto& [module, offset] : spool.addresses) {
            for (const SourceFrame& frame : symbols.framesAt(module, offset)) {
                queue(spool, {spool::Symbol::kType, bytesOf(spool::Symbol{offset, frame.line}),
                              module + '\0' + frame.function.substr(0, spool::kMaxTextBytes / 2) + '\0' + frame.file});
            }
        }
        flush(spool);
    }
}

void SpoolReceiver::take(const Message& message) {
    const fs::path path =
        m_folder / (message.kind == Kind::Control ? spool::kControlFileName
                                                  : fmt::format("{:08}{}", message.number, spool::kExtension));
    if (!fs::exists(path) && std::ofstream(path).good() && message.kind != Kind::Control) {
        fs::resize_file(path, spool::kHeaderBytes);
    }
    std::fstream file(path);
    const auto writeAt = [&](std::size_t offset, std::string_view bytes) {
        file.seekp(static_cast<std::streamoff>(offset)).write(bytes.data(), std::ssize(bytes));
    };
    if (message.kind != Kind::SpoolRecords) {
        writeAt(0, message.bytes);
    } else {
        Position& position = m_positions[message.number];
        const auto blockOffset = [&] { return spool::kHeaderBytes + position.block * spool::kBlockBytes; };
        if (position.usedBytes + message.bytes.size() > spool::kBlockCapacityBytes) {
            writeAt(blockOffset(), bytesOf(spool::BlockHeader{position.usedBytes | spool::BlockHeader::kSealed}));
            position = {position.block + 1, 0};
        }
        writeAt(blockOffset() + sizeof(spool::BlockHeader) + position.usedBytes, message.bytes);
        position.usedBytes += static_cast<std::uint32_t>(message.bytes.size());
        writeAt(blockOffset(), bytesOf(spool::BlockHeader{position.usedBytes}));
    }
    if (!file.flush()) {
        throw Error("Cannot write in '{}': {}.", m_folder.parent_path().string(), std::strerror(errno));
    }
}

} // namespace wg::remote
