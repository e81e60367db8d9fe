#pragma once

#include "collector/inject/nvtx_payload_abi.h"
#include "collector/inject/nvtx_recorder.h"
#include "collector/spool/values.h"

#include <vector>

/// The layouts that a program registers for its payloads. They last as long as the process, and never change.
namespace wg::collector::nvtx {

/// Larger sizes and counts are cut to this, so that no product of two overflows.
inline constexpr std::size_t kLargestSize = std::size_t{1} << 30U;

struct Layout {
    /// 0 if it is unknown, or varies.
    std::size_t bytes = 0;
    std::size_t alignment = 1;
};

struct Enumerator {
    std::string name;
    std::uint64_t value = 0;
    bool isFlag = false;
};

struct Enumeration {
    std::size_t bytes = 0;
    std::vector<Enumerator> enumerators;
};

struct Schema;

/// What an entry holds, or holds several of.
struct ElementType {
    std::uint64_t id = 0;
    Layout layout;
    /// `Null` unless it is one of NVTX's own types.
    spool::ValueForm form = spool::ValueForm::Null;
    const Schema* schema = nullptr;
    const Enumeration* enumeration = nullptr;
};

struct Field {
    std::string name;
    ElementType type;
    /// These three are as in `SchemaEntry`.
    std::uint64_t flags = 0;
    std::size_t detail = 0;
    std::size_t offset = 0;
    std::size_t alignment = 1;

    [[nodiscard]] bool has(std::uint64_t anyOfFlags) const { return (flags & anyOfFlags) != 0; }
    [[nodiscard]] std::uint64_t arrayKind() const { return flags & SchemaEntry::kArrayBits; }
    [[nodiscard]] bool isString() const {
        return type.id >= SchemaEntry::kString && type.id <= SchemaEntry::kStringUtf32;
    }
    /// A string with no length and no flags is a `char*`.
    [[nodiscard]] bool isAddress() const {
        return has(SchemaEntry::kPointer | SchemaEntry::kOffsetFromBase | SchemaEntry::kOffsetFromHere) ||
               (isString() && arrayKind() == 0 && detail == 0);
    }
    /// Where it starts, if the field before it ends at `end`.
    [[nodiscard]] std::size_t offsetAfter(std::size_t end) const {
        return offset != 0 ? offset : (end + alignment - 1) / alignment * alignment;
    }
};

struct Schema {
    std::string name;
    std::vector<Field> fields;
    Layout layout;
    /// False for a union.
    bool isReadable = false;
    /// The length of one field is the value of another.
    bool hasLengthEntries = false;
};

/// These two give the id, which is the program's own if it chose one.
std::uint64_t registerSchema(const Domain& domain, const SchemaAttributes& attributes);
std::uint64_t registerEnum(const Domain& domain, const EnumAttributes& attributes);

/// Of a whole payload. An unknown type has nothing but its id.
ElementType findPayloadType(const Domain& domain, std::uint64_t id);

} // namespace wg::collector::nvtx
