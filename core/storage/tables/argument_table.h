#pragma once

#include "core/model/arguments.h"
#include "core/storage/tables/interner.h"
#include "core/storage/tables/schema.h"

#include <functional>
#include <unordered_set>

// Arguments are stored as sets, so that a million events of one shape cost one set. A number that differs from event to
// event, such as an id, would defeat that: its set holds only its key, and the number lies in a slot beside the event.
namespace wg {

enum class ArgumentSetId : std::uint32_t {};

/// The arguments of several events, in the order of their ids.
struct ArgumentBatch {
    struct Owner {
        EventId event{};
        std::size_t count = 0;
    };

    Arguments all;
    std::vector<Owner> owners;

    void clear() {
        all.clear();
        owners.clear();
    }
};

class ArgumentTableWriter {
public:
    explicit ArgumentTableWriter(const Database& database);

    /// Texts are made valid UTF-8 and their secrets masked. JSON loses its blanks; if it is malformed it is plain text.
    void append(const ArgumentBatch& batch);

private:
    struct EventRow {
        EventId event{};
        ArgumentSetId set{};
        /// In `m_slots`.
        std::size_t firstSlot = 0;
        std::size_t usedSlots = 0;
    };

    /// Whether its key has had too many different numbers for them to be shared.
    bool varies(const Argument& argument);
    void insertSet(ArgumentSetId set);
    void insertRows();
    void insertWith(Statement& insert, std::span<const EventRow> rows, std::size_t slots);

    const Database& m_database;
    Statement m_insertArgument;
    Statement m_insertJson;
    /// Every column that is bound costs time, so each statement has just the slots that its rows need.
    std::array<std::optional<Statement>, kArgumentSlots + 1> m_insertManyBySlots;
    Statement m_insertOne;
    std::optional<EventId> m_lastEvent;
    Interner<ArgumentSetId> m_sets;
    /// The bits of each key's numbers, until there are too many.
    TextMap<std::unordered_set<std::uint64_t>> m_numbersByKey;
    /// Most numbers are of these few, and comparing is faster than hashing.
    std::vector<std::string_view> m_firstVaryingKeys;
    /// Of the event at hand, with a placeholder for what is in a slot.
    Arguments m_set;
    std::vector<EventRow> m_rows;
    /// Of all of `m_rows`.
    std::vector<ArgumentValue> m_slots;
};

class ArgumentTableReader {
public:
    explicit ArgumentTableReader(const Database& database);

    /// They last until the next call.
    const Arguments& of(EventId event);
    /// Visits, in the order of their ids, the events that have an argument which `isWanted`.
    void forEachMatch(const std::function<bool(const Argument&)>& isWanted, const std::function<void(EventId)>& visit);

private:
    struct Set {
        Arguments arguments;
        std::vector<std::optional<int>> slotOfEach;
    };

    const Set& setOf(std::int64_t id);

    const Database& m_database;
    bool m_isEmpty;
    Statement m_selectEvent;
    Statement m_selectSet;
    std::unordered_map<std::int64_t, Set> m_sets;
    std::size_t m_cachedBytes = 0;
    Arguments m_result;
};

} // namespace wg
