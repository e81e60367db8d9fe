#include "core/run/sample/code_map.h"

#include "core/base/text.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <sstream>

#include <utility>

namespace wg::sample {
namespace {

/// Beyond this many, those that no process uses any more are closed.
constexpr std::size_t kMostIdleFiles = 200;

} // namespace

std::shared_ptr<CodeFile> CodeFiles::open(TaskId task, const std::string& name) {
    // Through the process's own root, which is another in a container.
    std::string path = fmt::format("/proc/{}/root{}", task.thread, name);
    struct stat status {};
    if (stat(path.c_str(), &status) != 0) {
        path = name;
        stat(path.c_str(), &status);
    }
    if (m_files.size() > kMostIdleFiles) {
        std::erase_if(m_files, [](const auto& entry) { return entry.second.use_count() == 1; });
    }
    std::shared_ptr<CodeFile>& file =
        m_files[{status.st_ino, status.st_ctim.tv_sec * 1'000'000'000 + status.st_ctim.tv_nsec, name}];
    if (!file) {
        file = name == "[vdso]" ? CodeFile::ofKernel() : std::make_shared<CodeFile>(path, name);
    }
    return file;
}

bool CodeMap::read(TaskId task) {
    m_task = task;
    bool hasNewCode = false;
    std::map<std::uint64_t, Mapping> old = std::exchange(m_mappings, {});
    for (const std::string& line : split(readTaskFile(task, "maps"), '\n')) {
        // 7f04c1a00000-7f04c1b55000 r-xp 00026000 fe:01 1837 /usr/lib/libc.so.6
        const std::size_t permissions = line.find(' ') + 1;
        if (line.size() < permissions + 4 || line[permissions + 2] != 'x') {
            continue;
        }
        Mapping mapping;
        std::uint64_t end = 0;
        std::string skipped;
        std::istringstream fields(line);
        fields >> std::hex >> mapping.start;
        fields.ignore() >> end >> skipped >> mapping.offset >> skipped >> skipped >> std::ws;
        std::getline(fields, mapping.name);
        const auto known = old.find(end);
        const bool isSame = known != old.end() && known->second.start == mapping.start &&
                            (known->second.name == mapping.name || known->second.name + " (deleted)" == mapping.name);
        m_mappings[end] = isSame ? std::move(known->second) : std::move(mapping);
        hasNewCode = hasNewCode || !isSame;
    }
    return hasNewCode;
}

bool CodeMap::isCode(std::uint64_t address) const {
    const auto found = m_mappings.upper_bound(address);
    return found != m_mappings.end() && found->second.start <= address;
}

const CodePlace* CodeMap::placeOf(std::uint64_t address) {
    if (!isCode(address)) {
        return nullptr;
    }
    Mapping& mapping = m_mappings.upper_bound(address)->second;
    if (!mapping.place) {
        const std::shared_ptr<CodeFile> file = mapping.name.empty() ? nullptr : m_files.open(m_task, mapping.name);
        mapping.place = {file, file ? mapping.start - file->addressOfOffset(mapping.offset) : 0};
    }
    return &*mapping.place;
}

std::uint64_t CodeMap::findSymbol(std::string_view symbol, const std::function<bool(std::string_view)>& isWanted) {
    for (const auto& [end, mapping] : m_mappings) {
        if (!mapping.name.empty() && isWanted(mapping.name)) {
            const CodePlace& place = *placeOf(mapping.start);
            if (const std::uint64_t address = place.file->exportedAddress(symbol); address != 0) {
                return address + place.bias;
            }
        }
    }
    return 0;
}

} // namespace wg::sample
