#pragma once

#include "core/model/source_frame.h"
#include "core/storage/tables/catalog.h"
#include "core/storage/tables/interner.h"

// Stacks are stored once each, as lists of frames that are stored once each.
namespace wg {

enum class FrameId : std::uint32_t {};

/// Where an API call, and so its GPU work, came from.
struct CallStack {
    ProcessId process{};
    std::uint32_t correlation = 0;
    StackId stack{};
};

/// What has not been stored yet.
struct StackBatch {
    struct Level {
        StackId stack{};
        std::uint32_t depth = 0;
        FrameId frame{};
    };

    std::vector<std::pair<FrameId, SourceFrame>> frames;
    std::vector<Level> levels;
    std::vector<CallStack> calls;

    void clear() {
        frames.clear();
        levels.clear();
        calls.clear();
    }
};

/// Frames go from the innermost outwards.
class StackInterner {
public:
    StackId intern(std::span<const SourceFrame> frames, StackBatch& unsaved);
    /// For a stack whose frames are learnt after it is first used.
    StackId reserve() { return m_stacks.reserve(); }
    void define(StackId stack, std::span<const SourceFrame> frames, StackBatch& unsaved);

private:
    std::vector<FrameId> idsOf(std::span<const SourceFrame> frames, StackBatch& unsaved);

    Interner<FrameId> m_frames;
    Interner<StackId> m_stacks;
};

void insertStacks(const Database& database, const StackBatch& batch);

class StackTableReader {
public:
    StackTableReader(const Database& database, const Catalog& catalog);

    /// Innermost first.
    std::vector<SourceFrame> frames(StackId stack);
    /// Of a sample or a library call, or of an API call or its GPU work.
    std::optional<StackId> stackOf(const Event& event);

private:
    const Catalog& m_catalog;
    bool m_hasCallStacks;
    Statement m_selectFrames;
    Statement m_selectCall;
};

} // namespace wg
