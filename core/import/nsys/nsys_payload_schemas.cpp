#include "core/import/nsys/nsys_payload_schemas.h"

#include <nlohmann/json.hpp>

#include <cstring>

namespace wg {
namespace {

using nlohmann::ordered_json;

/// The NVTX_PAYLOAD_ENTRY_FLAG_* of nvToolsExtPayload.h.
namespace entry_flag {

constexpr std::int64_t kIndirect = 0x2 | 0x4 | 0x8;
constexpr std::int64_t kArrayMask = 0x70;
constexpr std::int64_t kFixedArray = 0x10;
constexpr std::int64_t kCountedArray = 0x30;
constexpr std::int64_t kHidden = 0x200;

} // namespace entry_flag

enum class Encoding : std::uint8_t { Signed, Unsigned, Real, Text, RegisteredText };

struct ScalarType {
    Encoding encoding = Encoding::Unsigned;
    std::uint64_t bytes = 0;
};

/// The NVTX_PAYLOAD_ENTRY_TYPE_* of that header, as on 64-bit Linux.
std::optional<ScalarType> scalarTypeOf(std::int64_t type) {
    using enum Encoding;
    static const std::map<std::int64_t, ScalarType> kTypes{
        {1, {Signed, 1}},          // CHAR
        {2, {Unsigned, 1}},        // UCHAR
        {3, {Signed, 2}},          // SHORT
        {4, {Unsigned, 2}},        // USHORT
        {5, {Signed, 4}},          // INT
        {6, {Unsigned, 4}},        // UINT
        {7, {Signed, 8}},          // LONG
        {8, {Unsigned, 8}},        // ULONG
        {9, {Signed, 8}},          // LONGLONG
        {10, {Unsigned, 8}},       // ULONGLONG
        {11, {Signed, 1}},         // INT8
        {12, {Unsigned, 1}},       // UINT8
        {13, {Signed, 2}},         // INT16
        {14, {Unsigned, 2}},       // UINT16
        {15, {Signed, 4}},         // INT32
        {16, {Unsigned, 4}},       // UINT32
        {17, {Signed, 8}},         // INT64
        {18, {Unsigned, 8}},       // UINT64
        {19, {Real, 4}},           // FLOAT
        {20, {Real, 8}},           // DOUBLE
        {22, {Unsigned, 8}},       // SIZE
        {23, {Unsigned, 8}},       // ADDRESS
        {32, {Unsigned, 1}},       // BYTE
        {43, {Real, 4}},           // FLOAT32
        {44, {Real, 8}},           // FLOAT64
        {68, {Unsigned, 4}},       // CATEGORY
        {69, {Unsigned, 4}},       // COLOR_ARGB
        {75, {Text, 1}},           // CSTRING
        {76, {Text, 1}},           // CSTRING_UTF8
        {80, {RegisteredText, 8}}, // NVTX_REGISTERED_STRING_HANDLE
    };
    const auto found = kTypes.find(type);
    return found != kTypes.end() ? std::optional(found->second) : std::nullopt;
}

/// Of up to 8 bytes, little-endian.
std::uint64_t bitsOf(Bytes bytes) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, bytes.data(), std::min(bytes.size(), sizeof bits));
    return bits;
}

std::int64_t signedValueOf(Bytes bytes) {
    const std::size_t unusedBits = 64 - 8 * bytes.size();
    return static_cast<std::int64_t>(bitsOf(bytes) << unusedBits) >> unusedBits;
}

/// `count` items of `itemBytes` each, if they fit.
std::optional<Bytes> partOf(Bytes all, std::uint64_t offset, std::uint64_t itemBytes, std::uint64_t count = 1) {
    if (offset > all.size() || itemBytes == 0 || count > (all.size() - offset) / itemBytes) {
        return std::nullopt;
    }
    return all.subspan(offset, count * itemBytes);
}

class SchemaKeyColumns {
public:
    explicit SchemaKeyColumns(ForeignTable& table)
        : m_domain(table.column("domainId")), m_schema(table.column("schemaId")) {}

    [[nodiscard]] std::pair<std::int64_t, std::int64_t> read(const ForeignRow& row) const {
        return {row.integer(m_domain), row.integer(m_schema)};
    }

private:
    Column m_domain;
    Column m_schema;
};

} // namespace

/// Decodes one event's payloads. Each step stops at what it cannot read, and keeps what came before.
class NsysPayloadSchemas::Decoder {
public:
    Decoder(const NsysPayloadSchemas& owner, std::int64_t domain, std::int64_t blobBytes)
        : m_owner(owner), m_domain(domain), m_valuesLeft(blobBytes) {}

    bool decodeStructure(std::int64_t schemaId, Bytes bytes, ordered_json& object, int depth = 0) {
        const auto schema = m_owner.m_schemas.find({m_domain, schemaId});
        if (schema == m_owner.m_schemas.end() || depth > kMaxDepth) {
            return false;
        }
        std::map<std::uint64_t, std::uint64_t> lengths;
        std::uint64_t end = 0;
        for (const auto& [index, entry] : schema->second.entries) {
            const std::uint64_t itemBytes = bytesOf(entry.type);
            const std::optional<std::uint64_t> count = itemCountOf(entry, lengths);
            if (!spendValue() || itemBytes == 0 || !count || !hasKnownPlace(entry, end)) {
                return false;
            }
            const std::uint64_t offset =
                entry.offset != 0 ? entry.offset : (end + itemBytes - 1) / itemBytes * itemBytes;
            const std::optional<Bytes> field = partOf(bytes, offset, itemBytes, *count);
            ordered_json value;
            if (!field || !decodeField(entry, *field, value, depth)) {
                return false;
            }
            end = offset + field->size();
            if (value.is_number_integer()) {
                lengths[static_cast<std::uint64_t>(index)] = value.get<std::uint64_t>();
            }
            if ((entry.flags & entry_flag::kHidden) == 0) {
                object[entry.name.empty() ? std::to_string(index) : entry.name] = std::move(value);
            }
        }
        return true;
    }

private:
    static constexpr int kMaxDepth = 8;

    /// Entries may overlap, so only this keeps the work in proportion to the bytes.
    bool spendValue() { return --m_valuesLeft >= 0; }

    [[nodiscard]] bool isStructure(std::int64_t type) const { return m_owner.m_schemas.contains({m_domain, type}); }

    /// A scalar is aligned to its size. The file does not say how a nested structure is.
    [[nodiscard]] bool hasKnownPlace(const Entry& entry, std::uint64_t end) const {
        return entry.offset != 0 || end == 0 || !isStructure(entry.type);
    }

    /// 0 if it is unknown.
    [[nodiscard]] std::uint64_t bytesOf(std::int64_t type) const {
        if (const std::optional<ScalarType> scalar = scalarTypeOf(type)) {
            return scalar->bytes;
        }
        if (const auto found = m_owner.m_enumerations.find({m_domain, type}); found != m_owner.m_enumerations.end()) {
            return found->second.bytes;
        }
        return isStructure(type) ? m_owner.m_schemas.at({m_domain, type}).bytes : 0;
    }

    static bool isText(const Entry& entry) {
        const std::optional<ScalarType> scalar = scalarTypeOf(entry.type);
        return scalar && scalar->encoding == Encoding::Text;
    }

    /// Nothing for what lies behind a pointer, or ends in a zero.
    static std::optional<std::uint64_t> itemCountOf(const Entry& entry,
                                                    const std::map<std::uint64_t, std::uint64_t>& lengths) {
        if ((entry.flags & entry_flag::kIndirect) != 0) {
            return std::nullopt;
        }
        switch (entry.flags & entry_flag::kArrayMask) {
        case 0:
            if (!isText(entry)) {
                return 1;
            }
            return entry.detail > 0 ? std::optional(entry.detail) : std::nullopt;
        case entry_flag::kFixedArray: return entry.detail;
        case entry_flag::kCountedArray:
            return lengths.contains(entry.detail) ? std::optional(lengths.at(entry.detail)) : std::nullopt;
        default: return std::nullopt;
        }
    }

    bool decodeField(const Entry& entry, Bytes bytes, ordered_json& value, int depth) {
        if (isText(entry)) {
            value = std::string(bytes.begin(), std::ranges::find(bytes, 0));
            return true;
        }
        if ((entry.flags & entry_flag::kArrayMask) == 0) {
            return decodeItem(entry.type, bytes, value, depth);
        }
        value = ordered_json::array();
        for (const std::uint64_t itemBytes = bytesOf(entry.type); !bytes.empty(); bytes = bytes.subspan(itemBytes)) {
            if (!spendValue() || !decodeItem(entry.type, bytes.first(itemBytes), value.emplace_back(), depth)) {
                return false;
            }
        }
        return true;
    }

    bool decodeItem(std::int64_t type, Bytes bytes, ordered_json& value, int depth) {
        if (const std::optional<ScalarType> scalar = scalarTypeOf(type)) {
            value = decodeScalar(scalar->encoding, bytes);
            return true;
        }
        if (const auto found = m_owner.m_enumerations.find({m_domain, type}); found != m_owner.m_enumerations.end()) {
            const auto number = static_cast<std::int64_t>(bitsOf(bytes));
            const auto name = found->second.names.find(number);
            value = name != found->second.names.end() ? ordered_json(name->second) : ordered_json(number);
            return true;
        }
        value = ordered_json::object();
        return decodeStructure(type, bytes, value, depth + 1);
    }

    [[nodiscard]] ordered_json decodeScalar(Encoding encoding, Bytes bytes) const {
        const std::uint64_t bits = bitsOf(bytes);
        switch (encoding) {
        case Encoding::Signed: return signedValueOf(bytes);
        case Encoding::Real:
            return bytes.size() == sizeof(float) ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                                                 : std::bit_cast<double>(bits);
        case Encoding::RegisteredText: return m_owner.m_job.strings.text(static_cast<std::int64_t>(bits));
        default: return bits;
        }
    }

    const NsysPayloadSchemas& m_owner;
    std::int64_t m_domain;
    std::int64_t m_valuesLeft;
};

NsysPayloadSchemas::NsysPayloadSchemas(NsysImport& job) : m_job(job) {
    readSchemas();
    readEnumerations();
}

void NsysPayloadSchemas::readSchemas() {
    ForeignTable schemas = m_job.table("NVTX_PAYLOAD_SCHEMAS");
    const SchemaKeyColumns schemaKey(schemas);
    const Column bytes = schemas.column("payloadSize");
    schemas.forEach([&](const ForeignRow& row) { m_schemas[schemaKey.read(row)].bytes = row.uint32(bytes); });

    ForeignTable entries = m_job.table("NVTX_PAYLOAD_SCHEMA_ENTRIES");
    const SchemaKeyColumns entryKey(entries);
    const Column index = entries.column("idx");
    const Column name = entries.column("name");
    const Column type = entries.column("type");
    const Column flags = entries.column("flags");
    const Column detail = entries.column("arrayOrUnionDetail");
    const Column offset = entries.column("offset");
    entries.forEach([&](const ForeignRow& row) {
        m_schemas[entryKey.read(row)].entries[row.integer(index)] = {.name = std::string(row.text(name)),
                                                                     .type = row.integer(type),
                                                                     .flags = row.integer(flags),
                                                                     .detail = row.uint32(detail),
                                                                     .offset = row.uint32(offset)};
    });
}

void NsysPayloadSchemas::readEnumerations() {
    ForeignTable enumerations = m_job.table("NVTX_PAYLOAD_ENUMS");
    const SchemaKeyColumns enumerationKey(enumerations);
    const Column bytes = enumerations.column("size");
    enumerations.forEach(
        [&](const ForeignRow& row) { m_enumerations[enumerationKey.read(row)].bytes = row.uint32(bytes); });

    ForeignTable entries = m_job.table("NVTX_PAYLOAD_ENUM_ENTRIES");
    const SchemaKeyColumns entryKey(entries);
    const Column name = entries.column("name");
    const Column value = entries.column("value");
    entries.forEach(
        [&](const ForeignRow& row) { m_enumerations[entryKey.read(row)].names[row.integer(value)] = row.text(name); });
}

bool NsysPayloadSchemas::decode(std::int64_t domain, Bytes blob, ordered_json& payloads) const {
    // A count, that many of these, and then the payloads.
    struct Header {
        std::int64_t schema = 0;
        std::uint64_t bytes = 0;
        std::uint64_t offset = 0;
    };
    const std::optional<Bytes> count = partOf(blob, 0, sizeof(std::uint64_t));
    const std::optional<Bytes> headers =
        count ? partOf(blob, count->size(), sizeof(Header), bitsOf(*count)) : std::nullopt;
    if (!headers) {
        return false;
    }
    Decoder decoder(*this, domain, std::ssize(blob));
    bool isWhole = true;
    for (std::size_t at = 0; at < headers->size(); at += sizeof(Header)) {
        Header header;
        std::memcpy(&header, &(*headers)[at], sizeof header);
        const std::optional<Bytes> payload = partOf(blob, header.offset, header.bytes);
        if (!payload ||
            !decoder.decodeStructure(header.schema, *payload, payloads.emplace_back(ordered_json::object()))) {
            isWhole = false;
        }
    }
    return isWhole;
}

} // namespace wg
