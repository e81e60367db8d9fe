#include "core/import/nvprof/nvprof_database.h"

#include "core/base/error.h"

#include <array>
#include <cstring>

namespace wg {

void throwOldNvprofFormat(const std::string& displayName) {
    throw Error("'{}' holds nvprof's closed binary format from before SQLite (CUDA 5.5 and older), which cannot be "
                "read. Record the program again with 'warpglass record -- PROGRAM'.",
                displayName);
}

NvprofObject NvprofObject::read(const ForeignRow& row, int column) {
    constexpr std::int64_t kProcess = 1;
    constexpr std::int64_t kThread = 2;
    constexpr std::int64_t kStream = 5;
    std::array<std::uint32_t, 3> words{};
    const Bytes id = row.blob(column + 1);
    if (id.size() < 2 * sizeof(std::uint32_t)) {
        return {};
    }
    std::memcpy(words.data(), id.data(), std::min(id.size(), sizeof(words)));
    switch (row.integer(column)) {
    case kProcess: return {words[0], {}, {}};
    case kThread: return {words[0], words[1], {}};
    case kStream: return {{}, {}, words[2]};
    default: return {};
    }
}

NvprofDatabase::NvprofDatabase(const std::filesystem::path& path, const std::string& displayName)
    : m_database(path, Database::Mode::ReadForeign, displayName),
      m_selectText(m_database, "SELECT value FROM StringTable WHERE _id_ = ?") {}

std::string NvprofDatabase::text(std::int64_t id) {
    const Statement::Use use(m_selectText);
    const std::string_view found = m_selectText.with(id).step() ? m_selectText.text(0) : "";
    return std::string(found == "-- null --" ? "" : found);
}

Process NvprofDatabase::process() {
    Process process;
    table("NAME").forEach({"objectKind", "objectId", "name"}, [&](const ForeignRow& row) {
        if (const NvprofObject object = NvprofObject::read(row, 0); object.pid && !object.thread && !process.pid) {
            process.pid = object.pid;
            process.command = text(row.integer(2));
        }
    });
    for (const std::string_view kind : {"DRIVER", "RUNTIME"}) {
        process.pid = process.pid ? process.pid : table(kind).firstValue("processId");
    }
    return process;
}

} // namespace wg
