#include "core/storage/tables/argument_sets.h"

#include "core/storage/tables/schema.h"

#include <bit>

namespace wg {
namespace {

constexpr std::size_t kMostSharedNumbers = 64;
constexpr std::size_t kMostWatchedKeys = 4096;
constexpr std::size_t kMaxLayoutBytes = std::size_t{24} << 20U;
constexpr std::size_t kBytesPerLayout = 192;

bool isNumber(const ArgumentValue& value) {
    return std::holds_alternative<std::int64_t>(value) || std::holds_alternative<double>(value);
}

/// `positionsInSlots` counts only the numbers among the arguments.
Arguments setOf(const Arguments& arguments, std::span<const std::uint64_t> positionsInSlots) {
    Arguments set;
    for (std::uint64_t position = 0; const auto& [key, value] : arguments) {
        if (isNumber(value)) {
            set.add(key, std::ranges::binary_search(positionsInSlots, position++) ? kInSlot : value);
        } else {
            set.add(key, value == ArgumentValue(kInSlot) ? ArgumentValue() : value);
        }
    }
    return set;
}

} // namespace

ArgumentSets::SeenNumbers* ArgumentSets::seenNumbersOf(std::string_view key) {
    if (const auto found = m_seenByKey.find(key); found != m_seenByKey.end()) {
        return &found->second;
    }
    return m_seenByKey.size() < kMostWatchedKeys ? &m_seenByKey[std::string(key)] : nullptr;
}

ArgumentSets::Layout& ArgumentSets::layoutOf(const Arguments& arguments) {
    if (const auto found = m_layouts.find(arguments.layout()); found != m_layouts.end()) {
        return found->second;
    }
    // Forgetting them only stores some sets twice.
    if (m_layoutBytes > kMaxLayoutBytes) {
        m_layouts.clear();
        m_layoutBytes = 0;
    }
    Layout layout{.id = m_layoutCount++};
    for (const auto& [key, value] : arguments) {
        if (isNumber(value)) {
            layout.numbers.push_back({.seen = seenNumbersOf(key), .isReal = std::holds_alternative<double>(value)});
        }
    }
    m_layoutBytes += arguments.sizeBytes() + layout.numbers.size() * sizeof(NumberPlace) + kBytesPerLayout;
    return m_layouts.emplace(arguments.layout(), std::move(layout)).first->second;
}

void ArgumentSets::add(EventId event, const Arguments& arguments, ArgumentBatch& unsaved) {
    Layout& layout = layoutOf(arguments);
    const auto firstSlot = static_cast<std::uint32_t>(unsaved.slotNumbers.size());
    std::array<std::uint64_t, kArgumentSlots> positionsInSlots{};
    std::uint32_t usedSlots = 0;
    m_identity.assign(1, layout.id);
    for (std::size_t position = 0; position < layout.numbers.size(); ++position) {
        const auto [seen, isReal] = layout.numbers[position];
        const std::uint64_t bits = arguments.numberBits()[position];
        const bool varies = seen != nullptr && seen->size() > kMostSharedNumbers;
        if (varies && usedSlots < kArgumentSlots) {
            positionsInSlots[usedSlots++] = position;
            unsaved.slotNumbers.push_back(isReal ? SlotNumber(std::bit_cast<double>(bits))
                                                 : std::bit_cast<std::int64_t>(bits));
            continue;
        }
        m_identity.push_back(bits);
        if (seen != nullptr && !varies) {
            seen->insert(bits);
        }
    }
    const std::span inSlots = std::span(positionsInSlots).first(usedSlots);
    m_identity.insert(m_identity.end(), inSlots.begin(), inSlots.end());
    m_identity.push_back(usedSlots);

    if (m_identity != layout.lastIdentity) {
        const auto [set, isNew] =
            m_ids.intern({reinterpret_cast<const char*>(m_identity.data()), std::span(m_identity).size_bytes()});
        if (isNew) {
            unsaved.newSets.push_back({set, setOf(arguments, inSlots)});
            unsaved.newSetBytes += arguments.sizeBytes();
        }
        layout.lastIdentity = m_identity;
        layout.lastSet = set;
    }
    unsaved.events.push_back({.event = event, .set = layout.lastSet, .firstSlot = firstSlot, .usedSlots = usedSlots});
}

} // namespace wg
