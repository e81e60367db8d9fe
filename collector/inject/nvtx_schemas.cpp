#include "collector/inject/nvtx_schemas.h"

#include <pthread.h>
#include <utf8.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>
#include <vector>

namespace wg::collector::nvtx {
namespace {

struct Layout {
    /// 0 if it is unknown, or varies.
    std::size_t bytes = 0;
    std::size_t alignment = 1;
};

struct Field {
    /// Without its texts, which the program may free.
    SchemaEntry entry;
    /// Of the type that it holds, or holds several of.
    Layout element;

    [[nodiscard]] bool isIndirect() const {
        return (entry.flags & (SchemaEntry::kPointer | SchemaEntry::kOffsetFromBase | SchemaEntry::kOffsetFromHere)) !=
               0;
    }
    [[nodiscard]] std::uint64_t arrayKind() const { return entry.flags & SchemaEntry::kArrayBits; }
    [[nodiscard]] bool isString() const {
        return entry.type >= SchemaEntry::kString && entry.type <= SchemaEntry::kStringUtf32;
    }
    /// A string with no length and no flags is a `char*`.
    [[nodiscard]] bool isAddress() const {
        return isIndirect() || (isString() && arrayKind() == 0 && entry.detail == 0);
    }
};

struct Schema {
    std::string name;
    /// Up to the last that an event's name or colour comes from.
    std::vector<Field> fields;
    std::size_t packing = 0;
    Layout layout;
};

struct Registry {
    std::mutex mutex;
    /// By domain and id. None is ever changed or removed.
    std::map<std::pair<std::uint32_t, std::uint64_t>, Schema> schemas;
    std::uint64_t nextId = kFirstDynamicSchema;
};

Registry& registry() {
    static auto* const instance = [] {
        const auto unlock = [] { registry().mutex.unlock(); };
        pthread_atfork([] { registry().mutex.lock(); }, unlock, unlock);
        return new Registry;
    }();
    return *instance;
}

const Schema* findSchema(const Domain& domain, std::uint64_t id) {
    const std::lock_guard lock(registry().mutex);
    const auto found = registry().schemas.find({domain.id, id});
    return found == registry().schemas.end() ? nullptr : &found->second;
}

std::uint64_t addSchema(const Domain& domain, std::uint64_t chosenId, const Schema& schema) {
    const std::lock_guard lock(registry().mutex);
    const std::uint64_t id = chosenId != 0 ? chosenId : registry().nextId++;
    registry().schemas.try_emplace({domain.id, id}, schema);
    return id;
}

Layout layoutOfType(const Domain& domain, std::uint64_t type) {
    // NVTX's numbers for its integers, floats, characters and handles, by their size on 64-bit Linux.
    static const auto* const kTypesByBytes = new std::map<std::size_t, std::vector<std::uint64_t>>{
        {1, {1, 2, 11, 12, 25, 32, 75, 76}},
        {2, {3, 4, 13, 14, 26, 42, 50, 77}},
        {4, {5, 6, 15, 16, 19, 24, 27, 43, 52, 68, 69, 71, 73, 78}},
        {8, {7, 8, 9, 10, 17, 18, 20, 22, 23, 44, 70, 72, 74, 80}},
        {16, {21, 33, 34, 45}}};
    for (const auto& [bytes, types] : *kTypesByBytes) {
        if (std::ranges::count(types, type) > 0) {
            return {bytes, bytes};
        }
    }
    const Schema* nested = findSchema(domain, type);
    return nested == nullptr ? Layout() : nested->layout;
}

std::size_t alignmentOf(const Field& field, std::size_t packing) {
    const std::size_t natural = field.isAddress() ? sizeof(void*) : field.element.alignment;
    return packing == 0 ? natural : std::min(natural, packing);
}

std::size_t roundedUp(std::size_t offset, std::size_t alignment) {
    return (offset + alignment - 1) / alignment * alignment;
}

/// Reads one payload, field by field, since the place of one may depend on the values before it.
class PayloadReader {
public:
    PayloadReader(const Schema& schema, const PayloadData& payload) : m_schema(schema), m_payload(payload) {}

    void readInto(PayloadMessage& message) {
        std::optional<std::size_t> end = 0;
        for (const Field& field : m_schema.fields) {
            if (field.entry.offset != 0) {
                end = field.entry.offset;
            } else if (end) {
                end = roundedUp(*end, alignmentOf(field, m_schema.packing));
            }
            const std::optional<std::size_t> offset = m_offsets.emplace_back(end);
            if (!offset) {
                continue;
            }
            if ((field.entry.flags & SchemaEntry::kMessage) != 0) {
                message.text = textOf(field, *offset);
            } else if (field.entry.type == SchemaEntry::kColour && !field.isAddress()) {
                message.argb = static_cast<std::uint32_t>(integerAt(*offset, sizeof(std::uint32_t)));
            }
            const std::size_t bytes = bytesOf(field, *offset);
            end = bytes == 0 && field.element.bytes == 0 ? std::nullopt : std::optional(*offset + bytes);
        }
    }

private:
    [[nodiscard]] std::size_t bytesFrom(std::size_t offset) const {
        return m_payload.bytes - std::min(offset, m_payload.bytes);
    }

    /// 0 if it lies outside the payload.
    [[nodiscard]] std::uint64_t integerAt(std::size_t offset, std::size_t bytes) const {
        std::uint64_t value = 0;
        if (bytes <= sizeof(value) && bytes <= bytesFrom(offset)) {
            std::memcpy(&value, m_payload.data + offset, bytes);
        }
        return value;
    }

    /// How many elements it has; empty if a zero ends them.
    [[nodiscard]] std::optional<std::size_t> countOf(const Field& field) const {
        const std::uint64_t detail = field.entry.detail;
        switch (field.arrayKind()) {
        case 0:
            if (!field.isString()) {
                return 1;
            }
            return detail > 0 ? std::optional(detail) : std::nullopt;
        case SchemaEntry::kFixedArray: return detail;
        case SchemaEntry::kTerminatedArray: return std::nullopt;
        case SchemaEntry::kArrayWithLengthEntry:
            if (detail < m_offsets.size() && m_offsets[detail]) {
                return integerAt(*m_offsets[detail], m_schema.fields[detail].element.bytes);
            }
            [[fallthrough]];
        default: return 0;
        }
    }

    [[nodiscard]] std::size_t bytesOf(const Field& field, std::size_t offset) const {
        if (field.isAddress()) {
            return sizeof(void*);
        }
        if (const std::optional<std::size_t> count = countOf(field)) {
            return *count * field.element.bytes;
        }
        std::size_t bytes = 0;
        while (integerAt(offset + bytes, field.element.bytes) != 0) {
            bytes += field.element.bytes;
        }
        return bytes + field.element.bytes;
    }

    [[nodiscard]] std::string textOf(const Field& field, std::size_t offset) const {
        const std::uint64_t address = field.isAddress() || !field.isString() ? integerAt(offset, sizeof(void*)) : 0;
        if (field.entry.type == SchemaEntry::kRegisteredString && !field.isIndirect() && address != 0) {
            return *reinterpret_cast<const std::string*>(address); // NOLINT(performance-no-int-to-ptr)
        }
        if (!field.isString() || (field.isAddress() && address == 0)) {
            return {};
        }
        const std::size_t most = std::min(countOf(field).value_or(spool::kMaxTextBytes), spool::kMaxTextBytes);
        if ((field.entry.flags & SchemaEntry::kOffsetFromBase) != 0) {
            offset = address;
        } else if ((field.entry.flags & SchemaEntry::kOffsetFromHere) != 0) {
            offset += address;
        } else if (field.isAddress()) {
            // NOLINTNEXTLINE(performance-no-int-to-ptr)
            return decode(reinterpret_cast<const char*>(address), most, field.element.bytes);
        }
        const std::size_t fitting = std::min(most, bytesFrom(offset) / field.element.bytes);
        return fitting == 0 ? "" : decode(m_payload.data + offset, fitting, field.element.bytes);
    }

    /// The session's reader replaces what is not valid.
    static std::string decode(const char* start, std::size_t mostUnits, std::size_t unitBytes) {
        if (unitBytes == 1) {
            return {start, strnlen(start, mostUnits)};
        }
        std::u32string units;
        for (char32_t unit = 0; units.size() < mostUnits; units += unit) {
            std::memcpy(&unit, start + units.size() * unitBytes, unitBytes);
            if (unit == 0) {
                break;
            }
        }
        std::string text;
        if (unitBytes == sizeof(char16_t)) {
            // The decoder reads on after half a pair, so a zero is left for it.
            std::u16string pairs(units.begin(), units.end());
            pairs += u'\0';
            utf8::unchecked::utf16to8(pairs.begin(), pairs.end(), std::back_inserter(text));
            text.erase(text.find_last_not_of('\0') + 1);
        } else {
            utf8::unchecked::utf32to8(units.begin(), units.end(), std::back_inserter(text));
        }
        return text;
    }

    const Schema& m_schema;
    const PayloadData& m_payload;
    std::vector<std::optional<std::size_t>> m_offsets;
};

/// As a member of another schema.
Layout layoutOfSchema(const Schema& schema, std::size_t statedBytes) {
    Layout layout;
    bool isKnown = true;
    for (const Field& field : schema.fields) {
        const std::size_t alignment = alignmentOf(field, schema.packing);
        const bool isArray = field.isString() || field.arrayKind() != 0;
        const std::size_t bytes =
            field.isAddress() ? sizeof(void*) : field.element.bytes * (isArray ? field.entry.detail : 1);
        const std::size_t offset = field.entry.offset != 0 ? field.entry.offset : roundedUp(layout.bytes, alignment);
        layout = {offset + bytes, std::max(layout.alignment, alignment)};
        isKnown = isKnown && bytes > 0;
    }
    const std::size_t summedBytes = isKnown ? roundedUp(layout.bytes, layout.alignment) : 0;
    return {statedBytes != 0 ? statedBytes : summedBytes, layout.alignment};
}

} // namespace

std::uint64_t registerSchema(const Domain& domain, const SchemaAttributes& attributes) {
    using Attributes = SchemaAttributes;
    const auto has = [&](std::uint64_t field) { return (attributes.fields & field) != 0; };
    Schema schema{.name = has(Attributes::kHasName) && attributes.name != nullptr ? attributes.name : "",
                  .packing = has(Attributes::kHasPacking) ? attributes.packing : 0};
    const bool isUnion = attributes.type != Attributes::kStatic && attributes.type != Attributes::kDynamic;
    if (!isUnion && has(Attributes::kHasEntries) && has(Attributes::kHasEntryCount) && attributes.entries != nullptr) {
        for (const SchemaEntry& entry : std::span(attributes.entries, attributes.entryCount)) {
            schema.fields.push_back(
                {{.flags = entry.flags, .type = entry.type, .detail = entry.detail, .offset = entry.offset},
                 layoutOfType(domain, entry.type)});
        }
    }
    if (attributes.type == Attributes::kStatic) {
        schema.layout = layoutOfSchema(schema, has(Attributes::kHasStaticBytes) ? attributes.staticBytes : 0);
    }
    while (!schema.fields.empty() && (schema.fields.back().entry.flags & SchemaEntry::kMessage) == 0 &&
           schema.fields.back().entry.type != SchemaEntry::kColour) {
        schema.fields.pop_back();
    }
    return addSchema(domain, has(Attributes::kHasId) ? attributes.id : 0, schema);
}

std::uint64_t registerEnum(const Domain& domain, const EnumAttributes& attributes) {
    const std::size_t bytes = (attributes.fields & EnumAttributes::kHasBytes) != 0 ? attributes.bytes : 0;
    return addSchema(domain, (attributes.fields & EnumAttributes::kHasId) != 0 ? attributes.id : 0,
                     {.layout = {bytes, std::max<std::size_t>(bytes, 1)}});
}

PayloadMessage readMessage(const Domain& domain, std::span<const PayloadData> payloads) {
    PayloadMessage message;
    for (const PayloadData& payload : payloads) {
        if (const Schema* schema = findSchema(domain, payload.schema); schema != nullptr && payload.data != nullptr) {
            PayloadReader(*schema, payload).readInto(message);
            message.schemaName = message.schemaName.empty() ? schema->name : message.schemaName;
        }
    }
    return message;
}

} // namespace wg::collector::nvtx
