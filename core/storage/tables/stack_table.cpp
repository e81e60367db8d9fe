#include "core/storage/tables/stack_table.h"

#include "core/base/text.h"

namespace wg {
namespace {

void addLevels(StackId stack, std::span<const FrameId> frames, StackBatch& unsaved) {
    for (std::uint32_t depth = 0; const FrameId frame : frames) {
        unsaved.levels.push_back({stack, depth++, frame});
    }
}

} // namespace

std::vector<FrameId> StackInterner::idsOf(std::span<const SourceFrame> frames, StackBatch& unsaved) {
    std::vector<FrameId> ids;
    ids.reserve(frames.size());
    std::string key;
    for (const SourceFrame& frame : frames) {
        const std::array<std::size_t, 4> numbers{frame.function.size(), frame.file.size(),
                                                 static_cast<std::size_t>(frame.line), indexOf(frame.language)};
        key.assign(reinterpret_cast<const char*>(numbers.data()), sizeof numbers);
        const auto [id, isNew] = m_frames.intern(key.append(frame.function).append(frame.file).append(frame.module));
        if (isNew) {
            unsaved.frames.emplace_back(id, frame);
        }
        ids.push_back(id);
    }
    return ids;
}

StackId StackInterner::intern(std::span<const SourceFrame> frames, StackBatch& unsaved) {
    const std::vector<FrameId> ids = idsOf(frames, unsaved);
    const auto [stack, isNew] =
        m_stacks.intern({reinterpret_cast<const char*>(ids.data()), std::span(ids).size_bytes()});
    if (isNew) {
        addLevels(stack, ids, unsaved);
    }
    return stack;
}

void StackInterner::define(StackId stack, std::span<const SourceFrame> frames, StackBatch& unsaved) {
    addLevels(stack, idsOf(frames, unsaved), unsaved);
}

void insertStacks(const Database& database, const StackBatch& batch) {
    if (batch.levels.empty() && batch.calls.empty()) {
        return;
    }
    Statement insertFrame = database.prepare("INSERT INTO wg_stack_frames VALUES (?, ?, ?, ?, ?, ?)");
    for (const auto& [id, frame] : batch.frames) {
        insertFrame.run(id, validUtf8(frame.function), validUtf8(frame.file), frame.line, validUtf8(frame.module),
                        frame.language);
    }
    Statement insertLevel = database.prepare("INSERT INTO wg_stacks VALUES (?, ?, ?)");
    for (const StackBatch::Level& level : batch.levels) {
        insertLevel.run(level.stack, level.depth, level.frame);
    }
    Statement insertCall = database.prepare("INSERT OR IGNORE INTO wg_call_stacks VALUES (?, ?, ?)");
    for (const CallStack& call : batch.calls) {
        insertCall.run(call.process, call.correlation, call.stack);
    }
}

StackTableReader::StackTableReader(const Database& database, const Catalog& catalog)
    : m_catalog(catalog), m_hasCallStacks(database.scalar("SELECT 1 FROM wg_call_stacks LIMIT 1").has_value()),
      m_selectFrames(database, "SELECT function, file, line, module, language FROM wg_stacks "
                               "CROSS JOIN wg_stack_frames ON id = frame WHERE stack = ? ORDER BY depth"),
      m_selectCall(database, "SELECT stack FROM wg_call_stacks WHERE process = ? AND correlation = ?") {}

std::vector<SourceFrame> StackTableReader::frames(StackId stack) {
    enum : std::uint8_t { Function, File, Line, Module, FrameLanguage };
    std::vector<SourceFrame> found;
    const Statement::Use use(m_selectFrames);
    for (m_selectFrames.with(stack); m_selectFrames.step();) {
        found.push_back({.function = std::string(m_selectFrames.text(Function)),
                         .file = std::string(m_selectFrames.text(File)),
                         .line = m_selectFrames.integer(Line),
                         .module = std::string(m_selectFrames.text(Module)),
                         .language = m_selectFrames.id<Language>(FrameLanguage, kLanguages.size())});
    }
    return found;
}

std::optional<StackId> StackTableReader::stackOf(const Event& event) {
    if (event.stack || event.correlation == 0 || !m_hasCallStacks) {
        return event.stack;
    }
    const Statement::Use use(m_selectCall);
    if (!m_selectCall.with(m_catalog.track(event.track).process, event.correlation).step()) {
        return std::nullopt;
    }
    return m_selectCall.id<StackId>(0, std::numeric_limits<std::uint32_t>::max());
}

} // namespace wg
