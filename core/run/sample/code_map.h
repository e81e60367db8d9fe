#pragma once

#include "core/run/sample/code_file.h"
#include "core/run/sample/proc_files.h"

namespace wg::sample {

/// The files of all processes, each read once.
class CodeFiles {
public:
    /// `name` is its path as the process sees it.
    std::shared_ptr<CodeFile> open(TaskId task, const std::string& name);

private:
    /// A file's inode and the time of its last change, with its name.
    using Key = std::tuple<std::uint64_t, std::int64_t, std::string>;

    std::map<Key, std::shared_ptr<CodeFile>> m_files;
};

struct CodePlace {
    /// Null for code that was made at run time.
    std::shared_ptr<CodeFile> file;
    /// The process's addresses, less the file's.
    std::uint64_t bias = 0;
};

/// Where one process has code.
class CodeMap {
public:
    explicit CodeMap(CodeFiles& files) : m_files(files) {}

    /// Reads the map again, and says whether it has new code. `task` also serves to open files from now on.
    bool read(TaskId task);
    [[nodiscard]] bool isCode(std::uint64_t address) const;
    /// Null if there is no code there. It lasts until the next `read`.
    const CodePlace* placeOf(std::uint64_t address);
    /// The address of a symbol in the first file that has it, of those whose name `isWanted`; or 0.
    std::uint64_t findSymbol(std::string_view symbol, const std::function<bool(std::string_view name)>& isWanted);

private:
    struct Mapping {
        std::uint64_t start = 0;
        std::uint64_t offset = 0;
        std::string name;
        /// Opened only when a stack leads into it.
        std::optional<CodePlace> place;
    };

    CodeFiles& m_files;
    TaskId m_task;
    /// By their ends.
    std::map<std::uint64_t, Mapping> m_mappings;
};

} // namespace wg::sample
