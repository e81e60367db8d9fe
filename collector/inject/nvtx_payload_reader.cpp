#include "collector/inject/nvtx_payload_reader.h"

#include "collector/inject/nvtx_schemas.h"
#include "collector/inject/program_text.h"

#include <algorithm>
#include <cstring>
#include <span>

namespace wg::collector::nvtx {
namespace {

using spool::ValueForm;
/// Empty if it cannot be known.
using MaybeSize = std::optional<std::size_t>;

/// The count of an array or a string that a zero ends.
constexpr std::size_t kUntilZero = SIZE_MAX;

std::string_view from(std::string_view bytes, std::size_t offset) {
    return bytes.substr(std::min(offset, bytes.size()));
}

template <typename Value>
std::string_view bytesOf(const Value& value) {
    return {reinterpret_cast<const char*>(&value), sizeof(value)};
}

std::optional<std::uint64_t> integerAt(std::string_view data, std::size_t bytes) {
    std::uint64_t value = 0;
    if (bytes == 0 || bytes > sizeof(value) || bytes > data.size()) {
        return std::nullopt;
    }
    std::memcpy(&value, data.data(), bytes);
    return value;
}

MaybeSize lengthAt(std::string_view data, std::size_t bytes) {
    const std::optional<std::uint64_t> length = integerAt(data, bytes);
    return length && *length <= kLargestSize ? length : std::nullopt;
}

/// Its enumerator, or its flags as "A|B". Empty if it has bits that no name covers.
std::string enumeratorOf(const Enumeration& enumeration, std::uint64_t value) {
    // A negative enumerator is registered with all 64 bits.
    const std::uint64_t mask = ~std::uint64_t{0} >> (8 * (sizeof(value) - enumeration.bytes));
    for (const Enumerator& enumerator : enumeration.enumerators) {
        if ((enumerator.value & mask) == value) {
            return enumerator.name;
        }
    }
    std::string flags;
    for (const Enumerator& enumerator : enumeration.enumerators) {
        if (const std::uint64_t bits = enumerator.value & mask;
            enumerator.isFlag && bits != 0 && (value & bits) == bits) {
            flags.append(flags.empty() ? "" : "|").append(enumerator.name);
            value &= ~bits;
        }
    }
    return value == 0 ? flags : "";
}

} // namespace

/// Reads field by field, since the place of one may depend on the values before it. A `data` runs from where something
/// starts to the end of its payload. What gives a size gives that of what it read.
class PayloadEvent::Reader {
public:
    Reader(PayloadEvent& event, std::span<const PayloadData> payloads)
        : m_event(event), m_values(event.m_values), m_payloads(payloads) {}

    void readPayload(const ElementType& type, const PayloadData& payload) {
        const bool isSized = payload.bytes != PayloadData::kUnstatedBytes;
        const bool isUnion = type.schema != nullptr && !type.schema->isReadable;
        if (payload.data == nullptr || isUnion || (!isSized && type.form == ValueForm::Bytes)) {
            lose({});
            return;
        }
        const std::string_view data(payload.data, std::min(payload.bytes, kLargestSize));
        if (type.schema != nullptr) {
            readFields(*type.schema, data);
            return;
        }
        // With no schema it is one value, or as many as its size holds.
        Field field{.type = type};
        std::size_t count = field.isString() ? kUntilZero : 1;
        if (isSized && type.layout.bytes != 0 && (field.isString() || data.size() >= 2 * type.layout.bytes)) {
            field.flags = SchemaEntry::kFixedArray;
            count = data.size() / type.layout.bytes;
        }
        const Checkpoint before = checkpoint();
        readElements(field, data, count);
        keepOrDrop(field, before);
    }

private:
    struct Checkpoint {
        std::size_t valueBytes = 0;
        std::uint32_t lostValues = 0;
    };

    [[nodiscard]] Checkpoint checkpoint() const {
        return {.valueBytes = m_values.bytes().size(), .lostValues = m_event.m_details.lostValues};
    }

    /// An entry that is too large goes as a whole, which leaves room for those after it.
    void keepOrDrop(const Field& field, const Checkpoint& before) {
        const bool isHidden = field.has(SchemaEntry::kHidden);
        if (isHidden || (m_depth == 0 && m_values.isFull())) {
            m_values.rewind(before.valueBytes);
            m_event.m_details.lostValues = before.lostValues + (isHidden ? 0 : 1);
        }
    }

    /// In a list or an object, a null keeps its place.
    void lose(std::string_view key) {
        ++m_event.m_details.lostValues;
        if (m_depth > 0) {
            m_values.add({.form = ValueForm::Null}, key);
        }
    }

    /// False if it would be nested too deeply.
    bool open(ValueForm container, std::string_view key) {
        if (m_depth == spool::kMaxValueDepth) {
            lose(key);
            return false;
        }
        m_values.add({.form = container}, key);
        ++m_depth;
        return true;
    }

    void close() {
        m_values.add({.form = ValueForm::End});
        --m_depth;
    }

    MaybeSize readFields(const Schema& schema, std::string_view data) {
        std::vector<MaybeSize> lengths;
        MaybeSize end = 0;
        for (const Field& field : schema.fields) {
            if (m_values.isFull()) {
                return std::nullopt;
            }
            const Checkpoint before = checkpoint();
            MaybeSize length;
            if (end || field.offset != 0) {
                const std::size_t offset = field.offsetAfter(end.value_or(0));
                const MaybeSize bytes = readField(field, data, offset, countOf(field, lengths));
                end = bytes ? MaybeSize(std::min(offset + *bytes, kLargestSize)) : std::nullopt;
                if (schema.hasLengthEntries && field.arrayKind() == 0 && !field.isAddress()) {
                    length = lengthAt(from(data, offset), field.type.layout.bytes);
                }
            } else {
                lose(field.name);
            }
            if (schema.hasLengthEntries) {
                lengths.push_back(length);
            }
            keepOrDrop(field, before);
        }
        return end;
    }

    /// `lengths` are the values of the fields before it.
    [[nodiscard]] MaybeSize countOf(const Field& field, std::span<const MaybeSize> lengths) const {
        switch (field.arrayKind()) {
        case 0:
            if (!field.isString()) {
                return 1;
            }
            return field.detail > 0 ? field.detail : kUntilZero;
        case SchemaEntry::kFixedArray: return field.detail;
        case SchemaEntry::kTerminatedArray: {
            const bool isListOfStrings = field.isString() && field.detail > 0 && !isMessage(field);
            return isListOfStrings ? std::nullopt : MaybeSize(kUntilZero);
        }
        case SchemaEntry::kArrayWithLengthEntry:
            return field.detail < lengths.size() ? lengths[field.detail] : std::nullopt;
        case SchemaEntry::kArrayWithLengthPayload:
            if (field.detail < m_payloads.size() && m_payloads[field.detail].data != nullptr) {
                const PayloadData& length = m_payloads[field.detail];
                return lengthAt({length.data, std::min(length.bytes, kLargestSize)}, length.bytes);
            }
            return std::nullopt;
        default: return std::nullopt;
        }
    }

    MaybeSize readField(const Field& field, std::string_view data, std::size_t offset, MaybeSize count) {
        if (!field.isAddress()) {
            return readElements(field, from(data, offset), count);
        }
        const std::optional<std::uint64_t> address = integerAt(from(data, offset), sizeof(void*));
        if (!address) {
            lose(field.name);
        } else if (field.has(SchemaEntry::kOffsetFromBase)) {
            readElements(field, from(data, *address), count);
        } else if (field.has(SchemaEntry::kOffsetFromHere)) {
            readElements(field, from(data, offset + sizeof(void*) + *address), count);
        } else {
            readPointee(field, *address, count);
        }
        return sizeof(void*);
    }

    /// Only a string is followed out of the event's payloads: anything else may well be on the GPU.
    void readPointee(const Field& field, std::uint64_t address, MaybeSize count) {
        if (address == 0) {
            addNull(field, field.name);
            return;
        }
        for (const PayloadData& payload : m_payloads) {
            const std::size_t offset = address - reinterpret_cast<std::uintptr_t>(payload.data);
            if (payload.data != nullptr && payload.bytes <= kLargestSize && offset < payload.bytes) {
                readElements(field, {payload.data + offset, payload.bytes - offset}, count);
                return;
            }
        }
        if (field.isString()) {
            const std::size_t unitBytes = field.type.layout.bytes;
            const std::size_t mostBytes = std::min(count.value_or(0), spool::kMaxTextBytes) * unitBytes;
            readElements(field, readableString(address, unitBytes, mostBytes), count);
        } else {
            m_values.add({.form = ValueForm::Address, .unitBytes = sizeof(address)}, field.name, bytesOf(address));
        }
    }

    MaybeSize readElements(const Field& field, std::string_view data, MaybeSize count) {
        const std::size_t unitBytes = field.type.layout.bytes;
        const bool isArray = field.arrayKind() != 0;
        if (field.type.schema != nullptr && !isArray) {
            return readNested(*field.type.schema, field.name, data);
        }
        if (!count || unitBytes == 0) {
            lose(field.name);
            return std::nullopt;
        }
        const bool isTerminated = *count == kUntilZero;
        const std::size_t contentBytes = (isTerminated ? unitsBeforeZero(data, unitBytes) : *count) * unitBytes;
        const std::size_t bytes = contentBytes + (isTerminated ? unitBytes : 0);
        const std::string_view content = data.substr(0, contentBytes);
        if (field.isString()) {
            const std::string_view units = content.substr(0, unitsBeforeZero(content, unitBytes) * unitBytes);
            const bool isWhole = bytes <= data.size() || units.size() + unitBytes <= content.size();
            addText(field, field.name, utf8Of(units.substr(0, spool::kMaxTextBytes), unitBytes), isWhole);
        } else if (bytes > data.size()) {
            lose(field.name);
        } else if (isArray) {
            readArray(field, content);
        } else if (!takeAsAttribute(field, content)) {
            readElement(field, field.name, content);
        }
        return bytes;
    }

    MaybeSize readNested(const Schema& schema, std::string_view key, std::string_view data) {
        MaybeSize end;
        if (!schema.isReadable) {
            lose(key);
        } else if (open(ValueForm::Object, key)) {
            end = readFields(schema, data);
            close();
        }
        if (schema.layout.bytes != 0) {
            return schema.layout.bytes;
        }
        const std::size_t alignment = schema.layout.alignment;
        return end ? MaybeSize((*end + alignment - 1) / alignment * alignment) : std::nullopt;
    }

    /// Whether the importer can read it as it is.
    static bool isPlain(const ElementType& type) {
        return type.form != ValueForm::Null && type.form != ValueForm::Text && type.id != SchemaEntry::kLongDouble;
    }

    void readArray(const Field& field, std::string_view content) {
        const std::size_t unitBytes = field.type.layout.bytes;
        if (isPlain(field.type)) {
            m_values.add({.form = field.type.form, .unitBytes = static_cast<std::uint8_t>(unitBytes), .isArray = 1},
                         field.name, content);
        } else if (open(ValueForm::List, field.name)) {
            for (; !content.empty() && !m_values.isFull(); content.remove_prefix(unitBytes)) {
                readElement(field, {}, content.substr(0, unitBytes));
            }
            close();
        }
    }

    void readElement(const Field& field, std::string_view key, std::string_view element) {
        const ElementType& type = field.type;
        const auto unitBytes = static_cast<std::uint8_t>(element.size());
        if (isPlain(type)) {
            m_values.add({.form = type.form, .unitBytes = unitBytes}, key, element);
        } else if (type.schema != nullptr) {
            readNested(*type.schema, key, element);
        } else if (type.enumeration != nullptr) {
            if (const std::string name = enumeratorOf(*type.enumeration, *integerAt(element, unitBytes));
                name.empty()) {
                m_values.add({.form = ValueForm::Signed, .unitBytes = unitBytes}, key, element);
            } else {
                m_values.add({.form = ValueForm::Text}, key, name);
            }
        } else if (type.id == SchemaEntry::kLongDouble) {
            // Its format is this processor's, and the importer may run on another.
            long double wide = 0;
            std::memcpy(&wide, element.data(), sizeof(wide));
            const auto number = static_cast<double>(wide);
            m_values.add({.form = ValueForm::Real, .unitBytes = sizeof(number)}, key, bytesOf(number));
        } else {
            readRegisteredString(field, key, *integerAt(element, unitBytes));
        }
    }

    void readRegisteredString(const Field& field, std::string_view key, std::uintptr_t handle) {
        if (handle == 0) {
            addNull(field, key);
        } else if (const std::string* text = findRegisteredString(handle)) {
            addText(field, key, *text, true);
        } else {
            lose(key);
        }
    }

    /// True if it is the event's colour or category, and so no value.
    bool takeAsAttribute(const Field& field, std::string_view element) {
        const auto number = static_cast<std::uint32_t>(integerAt(element, sizeof(std::uint32_t)).value_or(0));
        if (m_depth == 0 && field.type.id == SchemaEntry::kColour && !m_event.m_argb) {
            m_event.m_argb = number;
            return true;
        }
        if (m_depth == 0 && field.type.id == SchemaEntry::kCategory && m_event.m_details.category == 0) {
            m_event.m_details.category = number;
            return true;
        }
        return false;
    }

    /// Where the attributes name the event, the entry is a value like any other.
    [[nodiscard]] bool isMessage(const Field& field) const {
        return m_depth == 0 && field.has(SchemaEntry::kMessage) && m_event.m_statedText.empty();
    }

    void addText(const Field& field, std::string_view key, std::string_view text, bool isWhole) {
        if (isMessage(field) && (isWhole || !text.empty())) {
            m_event.m_text = text;
        } else if (isWhole) {
            m_values.add({.form = ValueForm::Text}, key, text);
        } else {
            lose(key);
        }
    }

    void addNull(const Field& field, std::string_view key) {
        if (!isMessage(field)) {
            m_values.add({.form = ValueForm::Null}, key);
        }
    }

    PayloadEvent& m_event;
    ValueBuffer& m_values;
    std::span<const PayloadData> m_payloads;
    /// How many lists and objects are open.
    int m_depth = 0;
};

PayloadEvent::PayloadEvent(const Domain& domain, const PayloadData* payloads, std::size_t count, const Message& stated)
    : m_statedText(stated.text), m_argb(stated.argb),
      m_details(stated.details == nullptr ? Details() : *stated.details) {
    const std::span<const PayloadData> all(payloads, payloads == nullptr ? 0 : count);
    Reader reader(*this, all);
    for (const PayloadData& payload : all) {
        if (payload.schema == PayloadData::kReferenced) {
            continue;
        }
        const ElementType type = findPayloadType(domain, payload.schema);
        reader.readPayload(type, payload);
        if (m_schemaName.empty() && type.schema != nullptr) {
            m_schemaName = type.schema->name;
        }
    }
    m_details.values = m_values.bytes();
}

Message PayloadEvent::message() const {
    const bool hasDetails = m_details.category != 0 || m_details.lostValues != 0 || !m_details.values.empty();
    return {.text = m_statedText.empty() ? m_text : m_statedText,
            .argb = m_argb,
            .details = hasDetails ? &m_details : nullptr};
}

Message PayloadEvent::messageOrSchemaName() const {
    Message named = message();
    if (named.text.empty()) {
        named.text = m_schemaName;
    }
    return named;
}

} // namespace wg::collector::nvtx
