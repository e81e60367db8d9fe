#pragma once

#include "core/model/arguments.h"
#include "core/model/event.h"
#include "core/storage/tables/interner.h"

#include <unordered_set>

// Arguments are stored as sets, so that a million events of one shape cost one set. A number that differs from event to
// event, such as an id, would defeat that: its set holds only its key, and the number lies in a slot beside the event.
namespace wg {

enum class ArgumentSetId : std::uint32_t {};

/// In a set, it stands for a number in a slot. No JSON is empty.
inline constexpr JsonText kInSlot{};

using SlotNumber = std::variant<std::int64_t, double>;

/// What is still to be stored.
struct ArgumentBatch {
    struct Set {
        ArgumentSetId id{};
        Arguments arguments;
    };
    struct EventRow {
        EventId event{};
        ArgumentSetId set{};
        /// Its part of `slotNumbers`.
        std::uint32_t firstSlot = 0;
        std::uint32_t usedSlots = 0;
    };

    std::vector<Set> newSets;
    std::size_t newSetBytes = 0;
    /// In the order of their ids.
    std::vector<EventRow> events;
    std::vector<SlotNumber> slotNumbers;

    void clear() {
        newSets.clear();
        newSetBytes = 0;
        events.clear();
        slotNumbers.clear();
    }
};

/// It works on the importer's thread, since handing all text to another core takes longer than looking it up.
class ArgumentSets {
public:
    void add(EventId event, const Arguments& arguments, ArgumentBatch& unsaved);

private:
    /// The bits of the numbers that a key has had, until there are too many for them to be shared.
    using SeenNumbers = std::unordered_set<std::uint64_t>;
    struct NumberPlace {
        /// Null if too many keys are watched already.
        SeenNumbers* seen = nullptr;
        bool isReal = false;
    };
    /// Keys, types and texts are looked up at once, so that only the numbers are gone through for each event.
    struct Layout {
        std::uint64_t id = 0;
        std::vector<NumberPlace> numbers;
        /// Its next event mostly has the same set again.
        std::vector<std::uint64_t> lastIdentity;
        ArgumentSetId lastSet{};
    };

    Layout& layoutOf(const Arguments& arguments);
    SeenNumbers* seenNumbersOf(std::string_view key);

    TextMap<Layout> m_layouts;
    std::size_t m_layoutBytes = 0;
    std::uint64_t m_layoutCount = 0;
    TextMap<SeenNumbers> m_seenByKey;
    Interner<ArgumentSetId> m_ids;
    /// What tells the set at hand from others: its layout, its shared numbers, and the positions of the rest.
    std::vector<std::uint64_t> m_identity;
};

} // namespace wg
