#include "core/run/remote/spool_mirror.h"

#include "collector/spool/control.h"
#include "core/import/spool/spool_importer.h"
#include "core/import/spool/symbol_finder.h"

namespace fs = std::filesystem;

namespace wg::remote {

void SpoolSender::queue(const Followed& spool, const spool::Record& record) {
    if (!packRecord(record, m_records)) {
        flush(spool);
        packRecord(record, m_records);
    }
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
    if (message.kind == Kind::Control) {
        overwriteSpoolFile(m_folder / spool::kControlFileName, 0, message.bytes);
        return;
    }
    const fs::path path = m_folder / fmt::format("{:08}{}", message.number, spool::kExtension);
    SpoolAppender& spool = m_spools.try_emplace(message.number, path).first->second;
    message.kind == Kind::SpoolHeader ? spool.setHeader(message.bytes) : spool.append(message.bytes);
}

} // namespace wg::remote
