#pragma once

#include "core/import/nsys/nsys_import.h"

namespace wg {

/// Reads one of the tables that have a row for each frame of each recorded stack. They can have a hundred million
/// rows, so a chain is looked up when it is needed, and only a bounded number are remembered.
class NsysCallChains {
public:
    struct Chain {
        std::optional<StackId> stack;
        /// The text id of its innermost function, if that is known.
        MaybeInt innermost;
    };
    /// May take frames off a stack before it is stored.
    using Trim = std::function<void(std::vector<SourceFrame>&)>;

    /// No statement of the job's database may be unfinished.
    NsysCallChains(NsysImport& job, std::string_view tableName, Trim trim = {});

    [[nodiscard]] bool empty() const { return !m_select; }
    bool contains(std::int64_t id);
    /// It has no stack if the table has no such chain.
    Chain find(MaybeInt id);

private:
    /// Text ids, or `kNoText`.
    struct Frame {
        std::int64_t symbol = 0;
        std::int64_t module = 0;
    };

    void copyWithIndex(ForeignTable& table);
    void fetchFrames(std::int64_t id);
    Chain store();
    const std::string& textOf(std::int64_t id);

    NsysImport& m_job;
    Trim m_trim;
    std::optional<Database> m_indexedCopy;
    std::optional<Statement> m_select;
    std::vector<Frame> m_frames;
    /// By the bytes of their frames.
    TextMap<Chain> m_chains;
    std::unordered_map<std::int64_t, std::string> m_texts;
    std::size_t m_rememberedBytes = 0;
};

} // namespace wg
