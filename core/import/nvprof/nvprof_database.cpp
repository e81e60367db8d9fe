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

NvprofObject ObjectColumns::read(const ForeignRow& row) const {
    constexpr std::int64_t kProcess = 1;
    constexpr std::int64_t kThread = 2;
    constexpr std::int64_t kStream = 5;
    std::array<std::uint32_t, 3> words{};
    const Bytes id = row.blob(m_id);
    if (id.size() < 2 * sizeof(std::uint32_t)) {
        return {};
    }
    std::memcpy(words.data(), id.data(), std::min(id.size(), sizeof(words)));
    switch (row.integer(m_kind)) {
    case kProcess: return {.pid = words[0]};
    case kThread: return {.pid = words[0], .thread = words[1]};
    case kStream: return {.stream = words[2]};
    default: return {};
    }
}

NvprofDatabase::NvprofDatabase(const std::filesystem::path& path, const std::string& displayName)
    : m_database(path, Database::Mode::ReadForeign, displayName),
      m_strings(m_database, "SELECT nullif(value, '-- null --') FROM StringTable WHERE _id_ = ?") {}

Process NvprofDatabase::process() {
    Process process;
    ForeignTable names = table("NAME");
    const ObjectColumns objects(names);
    const Column name = names.column("name");
    names.forEach([&](const ForeignRow& row) {
        if (const NvprofObject object = objects.read(row); object.pid && !object.thread && !process.pid) {
            process.pid = object.pid;
            process.command = text(row.integer(name));
        }
    });
    for (const std::string_view kind : {"DRIVER", "RUNTIME"}) {
        process.pid = process.pid ? process.pid : table(kind).firstValue("processId");
    }
    return process;
}

} // namespace wg
