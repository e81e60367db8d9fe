#include "core/storage/tables/argument_table.h"

#include "core/base/text.h"
#include "core/model/argument_secrets.h"
#include "core/model/secrets.h"

#include <fmt/format.h>

#include <utility>

namespace wg {
namespace {

constexpr std::size_t kMostSharedNumbers = 64;
constexpr std::size_t kMostWatchedKeys = 4096;
constexpr std::size_t kMostListedKeys = 16;
constexpr std::size_t kArgumentRowsPerInsert = 64;
constexpr std::size_t kMaxCachedSetBytes = std::size_t{24} << 20U;
constexpr std::size_t kBytesPerCachedSet = 256;
/// In a set that is being interned, it stands for a number in a slot. No JSON is empty.
constexpr JsonText kInSlot{};

enum EventArgsColumn : std::uint8_t { kEventColumn, kSetColumn, kFirstSlotColumn };

std::string insertEventArgsSql(std::size_t rows, std::size_t slots) {
    const std::string row = fmt::format("({})", placeholders(kFirstSlotColumn + slots));
    return fmt::format("INSERT OR FAIL INTO wg_event_args(event, arg_set{}{}) VALUES {}", slots == 0 ? "" : ", ",
                       argumentSlotColumns(slots), fmt::join(std::vector(rows, row), ", "));
}

std::string selectEventArgsSql() {
    return fmt::format("SELECT event, arg_set, {} FROM wg_event_args", argumentSlotColumns());
}

/// Any other value is bound as NULL.
void bindNumber(Statement& statement, int position, const ArgumentValue& value) {
    if (const auto* integer = std::get_if<std::int64_t>(&value)) {
        statement.bind(position, *integer);
    } else if (const auto* real = std::get_if<double>(&value)) {
        statement.bind(position, *real);
    } else {
        statement.bind(position, MaybeInt());
    }
}

ArgumentValue valueIn(const Statement& row, int column) {
    if (row.isInteger(column)) {
        return row.integer(column);
    }
    if (row.isReal(column)) {
        return row.real(column);
    }
    return row.isNull(column) ? ArgumentValue() : row.text(column);
}

} // namespace

ArgumentTableWriter::ArgumentTableWriter(const Database& database)
    : m_database(database), m_insertArgument(database, "INSERT INTO wg_args VALUES (?1, ?2, ?3, ?5, NULL, ?4)"),
      m_insertJson(database,
                   "INSERT INTO wg_args VALUES (?1, ?2, ?3, iif(json_valid(?4), json(?4), ?4), json_valid(?4), NULL)"),
      m_insertOne(database, insertEventArgsSql(1, kArgumentSlots)) {}

bool ArgumentTableWriter::varies(const Argument& argument) {
    const auto* integer = std::get_if<std::int64_t>(&argument.value);
    const auto* real = std::get_if<double>(&argument.value);
    if (integer == nullptr && real == nullptr) {
        return false;
    }
    if (std::ranges::find(m_firstVaryingKeys, argument.key) != m_firstVaryingKeys.end()) {
        return true;
    }
    auto numbers = m_numbersByKey.find(argument.key);
    if (numbers == m_numbersByKey.end()) {
        if (m_numbersByKey.size() == kMostWatchedKeys) {
            return false;
        }
        numbers = m_numbersByKey.try_emplace(std::string(argument.key)).first;
    }
    if (numbers->second.size() > kMostSharedNumbers) {
        if (m_firstVaryingKeys.size() < kMostListedKeys) {
            m_firstVaryingKeys.push_back(numbers->first);
        }
        return true;
    }
    numbers->second.insert(integer != nullptr ? std::bit_cast<std::uint64_t>(*integer)
                                              : std::bit_cast<std::uint64_t>(*real));
    return false;
}

void ArgumentTableWriter::append(const ArgumentBatch& batch) {
    Arguments::Iterator next = batch.all.begin();
    for (const ArgumentBatch::Owner& owner : batch.owners) {
        m_set.clear();
        std::size_t slots = 0;
        for (std::size_t taken = 0; taken < owner.count; ++taken, ++next) {
            const Argument& argument = *next;
            if (slots < kArgumentSlots && varies(argument)) {
                m_set.add(argument.key, kInSlot);
                m_slots.push_back(argument.value);
                ++slots;
            } else {
                m_set.add(argument.key, argument.value == ArgumentValue(kInSlot) ? ArgumentValue() : argument.value);
            }
        }
        const auto [set, isNew] = m_sets.intern(m_set.bytes());
        if (isNew) {
            insertSet(set);
        }
        m_rows.push_back({.event = owner.event, .set = set, .firstSlot = m_slots.size() - slots, .usedSlots = slots});
    }
    insertRows();
}

void ArgumentTableWriter::insertSet(ArgumentSetId set) {
    constexpr int kValueParameter = 5;
    int slot = 0;
    for (int position = 0; const auto& [rawKey, value] : m_set) {
        const std::string key = validUtf8(spool::maskUrls(rawKey));
        if (value == ArgumentValue(kInSlot)) {
            m_insertArgument.run(set, position, key, slot++, MaybeInt());
        } else if (const auto* json = std::get_if<JsonText>(&value)) {
            m_insertJson.run(set, position, key, maskedArgumentJson(key, json->text));
        } else if (const auto* text = std::get_if<std::string_view>(&value)) {
            m_insertArgument.run(set, position, key, MaybeInt(), maskedArgumentText(key, *text));
        } else {
            bindNumber(m_insertArgument.with(set, position, key, MaybeInt()), kValueParameter, value);
            m_insertArgument.step();
        }
        ++position;
    }
}

void ArgumentTableWriter::insertRows() {
    std::span<const EventRow> rest = m_rows;
    for (; rest.size() >= kArgumentRowsPerInsert; rest = rest.subspan(kArgumentRowsPerInsert)) {
        const std::span<const EventRow> rows = rest.first(kArgumentRowsPerInsert);
        const std::size_t slots = std::ranges::max(rows, {}, &EventRow::usedSlots).usedSlots;
        std::optional<Statement>& insert = m_insertManyBySlots.at(slots);
        if (!insert) {
            insert.emplace(m_database, insertEventArgsSql(kArgumentRowsPerInsert, slots));
        }
        insertWith(*insert, rows, slots);
    }
    for (; !rest.empty(); rest = rest.subspan(1)) {
        insertWith(m_insertOne, rest.first(1), kArgumentSlots);
    }
    m_rows.clear();
    m_slots.clear();
}

void ArgumentTableWriter::insertWith(Statement& insert, std::span<const EventRow> rows, std::size_t slots) {
    insert.reset();
    int position = 0;
    for (const EventRow& row : rows) {
        // An id that is given is first looked up. Left to SQLite, it is simply the next.
        const bool isNext = m_lastEvent && indexOf(row.event) == indexOf(*m_lastEvent) + 1;
        m_lastEvent = row.event;
        insert.bind(++position, isNext ? std::nullopt : m_lastEvent);
        insert.bind(++position, row.set);
        for (std::size_t slot = 0; slot < slots; ++slot) {
            bindNumber(insert, ++position, slot < row.usedSlots ? m_slots[row.firstSlot + slot] : ArgumentValue());
        }
    }
    insert.step();
}

ArgumentTableReader::ArgumentTableReader(const Database& database)
    : m_database(database), m_isEmpty(!database.scalar("SELECT max(event) FROM wg_event_args")),
      m_selectEvent(database, selectEventArgsSql() + " WHERE event = ?"),
      m_selectSet(database, "SELECT key, value, is_json AND json_valid(value), slot FROM wg_args WHERE arg_set = ? "
                            "ORDER BY position") {}

const ArgumentTableReader::Set& ArgumentTableReader::setOf(std::int64_t id) {
    enum : std::uint8_t { Key, Value, IsJson, Slot };
    if (const auto found = m_sets.find(id); found != m_sets.end()) {
        return found->second;
    }
    if (m_cachedBytes > kMaxCachedSetBytes) {
        m_sets.clear();
        m_cachedBytes = 0;
    }
    Set set;
    const Statement::Use use(m_selectSet);
    for (m_selectSet.with(id); m_selectSet.step();) {
        const Statement& row = m_selectSet;
        set.arguments.add(row.text(Key), row.integer(IsJson) != 0 ? JsonText{row.text(Value)} : valueIn(row, Value));
        set.slotOfEach.push_back(row.isNull(Slot) ? std::nullopt : std::optional(row.id<int>(Slot, kArgumentSlots)));
    }
    m_cachedBytes += set.arguments.bytes().size() + kBytesPerCachedSet;
    return m_sets[id] = std::move(set);
}

const Arguments& ArgumentTableReader::of(EventId event) {
    m_result.clear();
    const Statement::Use use(m_selectEvent);
    if (!m_isEmpty && m_selectEvent.with(event).step()) {
        const Set& set = setOf(m_selectEvent.integer(kSetColumn));
        for (auto slot = set.slotOfEach.begin(); const auto& [key, value] : set.arguments) {
            m_result.add(key, *slot ? valueIn(m_selectEvent, kFirstSlotColumn + **slot) : value);
            ++slot;
        }
    }
    return m_result;
}

void ArgumentTableReader::forEachMatch(const std::function<bool(const Argument&)>& isWanted,
                                       const std::function<void(EventId)>& visit) {
    constexpr std::size_t kMostRememberedSets = 1'000'000;
    struct Verdict {
        bool sharesMatch = false;
        /// The keys of the numbers in the slots.
        std::vector<std::string> slotKeys;
    };
    std::unordered_map<std::int64_t, Verdict> verdicts;
    for (Statement row = m_database.prepare(selectEventArgsSql()); row.step();) {
        if (verdicts.size() == kMostRememberedSets) {
            verdicts.clear();
        }
        const auto [found, isNew] = verdicts.try_emplace(row.integer(kSetColumn));
        Verdict& verdict = found->second;
        if (isNew) {
            const Set& set = setOf(found->first);
            for (auto slot = set.slotOfEach.begin(); const Argument& argument : set.arguments) {
                if (*slot++ && verdict.slotKeys.size() < kArgumentSlots) {
                    verdict.slotKeys.emplace_back(argument.key);
                } else {
                    verdict.sharesMatch = verdict.sharesMatch || isWanted(argument);
                }
            }
        }
        bool isMatch = verdict.sharesMatch;
        for (int column = kFirstSlotColumn; const std::string& key : verdict.slotKeys) {
            isMatch = isMatch || isWanted({key, valueIn(row, column++)});
        }
        if (isMatch) {
            visit(row.id<EventId>(kEventColumn, std::numeric_limits<std::uint32_t>::max()));
        }
    }
}

} // namespace wg
