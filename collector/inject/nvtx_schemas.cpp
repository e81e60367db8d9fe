#include "collector/inject/nvtx_schemas.h"

#include <pthread.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <span>

namespace wg::collector::nvtx {
namespace {

using spool::ValueForm;

struct Registry {
    /// A domain and an id.
    using Key = std::pair<std::uint32_t, std::uint64_t>;

    std::mutex mutex;
    /// Apart, because NCCL 2.25 gives a schema the id of its enumeration.
    std::map<Key, Schema> schemas;
    std::map<Key, Enumeration> enumerations;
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

template <typename Type>
const Type* findIn(const std::map<Registry::Key, Type>& types, const Domain& domain, std::uint64_t id) {
    const std::lock_guard lock(registry().mutex);
    const auto found = types.find({domain.id, id});
    return found == types.end() ? nullptr : &found->second;
}

template <typename Type>
std::uint64_t addTo(std::map<Registry::Key, Type>& types, const Domain& domain, std::uint64_t chosenId, Type type) {
    const std::lock_guard lock(registry().mutex);
    const std::uint64_t id = chosenId != 0 ? chosenId : registry().nextId++;
    types.emplace(Registry::Key(domain.id, id), std::move(type));
    return id;
}

/// NVTX's numbers for its integers, floats, characters and handles, with their sizes on 64-bit Linux.
ElementType predefinedType(std::uint64_t id) {
    struct Group {
        ValueForm form;
        std::size_t bytes;
        std::array<std::uint8_t, 8> ids;
    };
    static constexpr auto kGroups = std::to_array<Group>({
        {std::is_signed_v<char> ? ValueForm::Signed : ValueForm::Unsigned, 1, {1}},
        {ValueForm::Signed, 1, {11}},
        {ValueForm::Signed, 2, {3, 13}},
        {ValueForm::Signed, 4, {5, 15, 24}},
        {ValueForm::Signed, 8, {7, 9, 17}},
        {ValueForm::Signed, 16, {33}},
        {ValueForm::Unsigned, 1, {2, 12, 25}},
        {ValueForm::Unsigned, 2, {4, 14, 26}},
        {ValueForm::Unsigned, 4, {6, 16, 27, SchemaEntry::kCategory, SchemaEntry::kColour, 71, 73}},
        {ValueForm::Unsigned, 8, {8, 10, 18, 22, 70, 72, 74}},
        {ValueForm::Unsigned, 16, {34}},
        {ValueForm::Real, 2, {42}},
        {ValueForm::Real, 4, {19, 43, 52}},
        {ValueForm::Real, 8, {20, 44}},
        {ValueForm::Real, sizeof(long double), {SchemaEntry::kLongDouble}},
        {ValueForm::BFloat16, 2, {50}},
        {ValueForm::Address, 8, {23}},
        {ValueForm::Bytes, 1, {SchemaEntry::kByte}},
        {ValueForm::Bytes, 16, {45}},
        {ValueForm::Text, 1, {SchemaEntry::kString, SchemaEntry::kStringUtf8}},
        {ValueForm::Text, 2, {SchemaEntry::kStringUtf16}},
        {ValueForm::Text, 4, {SchemaEntry::kStringUtf32}},
        {ValueForm::Text, 8, {SchemaEntry::kRegisteredString}},
    });
    for (const Group& group : kGroups) {
        if (id != 0 && std::ranges::count(group.ids, id) > 0) {
            return {.id = id, .layout = {.bytes = group.bytes, .alignment = group.bytes}, .form = group.form};
        }
    }
    return {.id = id};
}

ElementType findEntryType(const Domain& domain, std::uint64_t id) {
    if (const Enumeration* enumeration = findIn(registry().enumerations, domain, id)) {
        const Layout layout{.bytes = enumeration->bytes, .alignment = std::max<std::size_t>(enumeration->bytes, 1)};
        return {.id = id, .layout = layout, .enumeration = enumeration};
    }
    if (const Schema* schema = findIn(registry().schemas, domain, id)) {
        return {.id = id, .layout = schema->layout, .schema = schema};
    }
    return predefinedType(id);
}

/// Texts are copied, since the program may free them.
std::string keptName(const char* name) {
    constexpr std::size_t kMaxNameBytes = 1024;
    return name == nullptr ? "" : std::string(std::string_view(name).substr(0, kMaxNameBytes));
}

Field fieldOf(const Domain& domain, const SchemaEntry& entry, std::size_t packing) {
    Field field{.name = keptName(entry.name),
                .type = findEntryType(domain, entry.type),
                .flags = entry.flags,
                .detail = std::min(entry.detail, kLargestSize),
                .offset = std::min(entry.offset, kLargestSize)};
    const std::size_t natural = field.isAddress() ? sizeof(void*) : field.type.layout.alignment;
    field.alignment = packing == 0 ? natural : std::min(natural, packing);
    return field;
}

/// 0 if it is unknown, or varies.
std::size_t staticBytesOf(const Field& field) {
    if (field.isAddress()) {
        return sizeof(void*);
    }
    switch (field.arrayKind()) {
    case 0: return field.type.layout.bytes * (field.isString() ? field.detail : 1);
    case SchemaEntry::kFixedArray: return field.type.layout.bytes * field.detail;
    default: return 0;
    }
}

/// As a member of another schema.
Layout layoutOfSchema(const Schema& schema, const SchemaAttributes& attributes) {
    const bool isUnion = attributes.type == SchemaAttributes::kUnion;
    bool isKnown = isUnion || attributes.type == SchemaAttributes::kStatic;
    Layout layout;
    std::size_t end = 0;
    for (const Field& field : schema.fields) {
        const std::size_t bytes = staticBytesOf(field);
        end = std::min(field.offsetAfter(isUnion ? 0 : end) + bytes, kLargestSize);
        layout = {.bytes = std::max(layout.bytes, end), .alignment = std::max(layout.alignment, field.alignment)};
        isKnown = isKnown && bytes > 0;
    }
    layout.bytes = isKnown ? (layout.bytes + layout.alignment - 1) / layout.alignment * layout.alignment : 0;
    // NCCL before 2.25 says that it gives a size, and gives 0.
    const bool isStated = (attributes.fields & SchemaAttributes::kHasStaticBytes) != 0 && attributes.staticBytes != 0;
    if (isStated && attributes.type != SchemaAttributes::kDynamic) {
        layout.bytes = std::min(attributes.staticBytes, kLargestSize);
    }
    return layout;
}

} // namespace

std::uint64_t registerSchema(const Domain& domain, const SchemaAttributes& attributes) {
    using Attributes = SchemaAttributes;
    const auto has = [&](std::uint64_t field) { return (attributes.fields & field) != 0; };
    Schema schema{.name = has(Attributes::kHasName) ? keptName(attributes.name) : ""};
    if (has(Attributes::kHasEntries) && has(Attributes::kHasEntryCount) && attributes.entries != nullptr) {
        schema.isReadable = attributes.type == Attributes::kStatic || attributes.type == Attributes::kDynamic;
        const std::size_t packing = has(Attributes::kHasPacking) ? attributes.packing : 0;
        for (const SchemaEntry& entry : std::span(attributes.entries, attributes.entryCount)) {
            const Field& field = schema.fields.emplace_back(fieldOf(domain, entry, packing));
            schema.hasLengthEntries =
                schema.hasLengthEntries || field.arrayKind() == SchemaEntry::kArrayWithLengthEntry;
        }
    }
    schema.layout = layoutOfSchema(schema, attributes);
    return addTo(registry().schemas, domain, has(Attributes::kHasId) ? attributes.id : 0, std::move(schema));
}

std::uint64_t registerEnum(const Domain& domain, const EnumAttributes& attributes) {
    using Attributes = EnumAttributes;
    const auto has = [&](std::uint64_t field) { return (attributes.fields & field) != 0; };
    Enumeration enumeration;
    if (has(Attributes::kHasBytes) && attributes.bytes <= sizeof(std::uint64_t)) {
        enumeration.bytes = attributes.bytes;
    }
    if (has(Attributes::kHasEntries) && has(Attributes::kHasEntryCount) && attributes.entries != nullptr) {
        for (const EnumEntry& entry : std::span(attributes.entries, attributes.entryCount)) {
            if (entry.name != nullptr) {
                enumeration.enumerators.push_back(
                    {.name = keptName(entry.name), .value = entry.value, .isFlag = entry.isFlag != 0});
            }
        }
    }
    return addTo(registry().enumerations, domain, has(Attributes::kHasId) ? attributes.id : 0, std::move(enumeration));
}

ElementType findPayloadType(const Domain& domain, std::uint64_t id) {
    if (const Schema* schema = findIn(registry().schemas, domain, id)) {
        return {.id = id, .layout = schema->layout, .schema = schema};
    }
    return findEntryType(domain, id == PayloadData::kRaw ? SchemaEntry::kByte : id);
}

} // namespace wg::collector::nvtx
