#pragma once

#include <cstddef>
#include <cstdint>

// The binary interface of NVTX's payload extension, versions 1.3 and 1.4. NCCL and Python's nvtx bring their own copy
// of its header, which the toolkits of CUDA 12 lack.
namespace wg::collector::nvtx {

struct ExtensionSegment {
    std::size_t id;
    std::size_t slotCount;
    std::intptr_t* slots;
};

struct ExtensionModule {
    std::uint16_t nvtxVersion;
    std::uint16_t structBytes;
    std::uint16_t id;
    /// 0x0104 for version 1.4.
    std::uint16_t compatibility;
    std::size_t segmentCount;
    ExtensionSegment* segments;
};
inline constexpr std::uint16_t kPayloadModule = 2;

enum class PayloadSlot : std::uint8_t {
    RegisterSchema = 0,
    RegisterEnum = 1,
    Mark = 2,
    Push = 3,
    Pop = 4,
    Start = 5,
    End = 6,
    IsDomainEnabled = 7,
    SubmitEvent = 16,
    SubmitBatch = 17,
};

/// The payload type of event attributes that point to an array of `PayloadData`.
inline constexpr auto kExtendedPayload = static_cast<std::int32_t>(0xDFBD0009);

struct PayloadData {
    /// Two schemas that need no registering: memory that the event's other payloads point into, and plain bytes.
    static constexpr std::uint64_t kReferenced = 1022;
    static constexpr std::uint64_t kRaw = 1023;
    static constexpr std::size_t kUnstatedBytes = SIZE_MAX;

    std::uint64_t schema;
    std::size_t bytes;
    const char* data;
};

struct SchemaEntry {
    static constexpr std::uint64_t kPointer = 1U << 1U;
    static constexpr std::uint64_t kOffsetFromBase = 1U << 2U;
    static constexpr std::uint64_t kOffsetFromHere = 1U << 3U;
    static constexpr std::uint64_t kArrayBits = 7U << 4U;
    static constexpr std::uint64_t kFixedArray = 1U << 4U;
    static constexpr std::uint64_t kTerminatedArray = 2U << 4U;
    static constexpr std::uint64_t kArrayWithLengthEntry = 3U << 4U;
    static constexpr std::uint64_t kArrayWithLengthPayload = 4U << 4U;
    static constexpr std::uint64_t kHidden = 1U << 9U;
    static constexpr std::uint64_t kMessage = 1U << 10U;

    static constexpr std::uint64_t kLongDouble = 21;
    static constexpr std::uint64_t kByte = 32;
    static constexpr std::uint64_t kCategory = 68;
    static constexpr std::uint64_t kColour = 69;
    static constexpr std::uint64_t kString = 75;
    static constexpr std::uint64_t kStringUtf8 = 76;
    static constexpr std::uint64_t kStringUtf16 = 77;
    static constexpr std::uint64_t kStringUtf32 = 78;
    static constexpr std::uint64_t kRegisteredString = 80;

    std::uint64_t flags;
    /// One of NVTX's types, or the id of a schema or an enumeration.
    std::uint64_t type;
    const char* name;
    const char* description;
    /// A length, or the index of the entry that holds one.
    std::uint64_t detail;
    /// 0 if it follows from the alignment.
    std::uint64_t offset;
    const void* semantics;
    const void* reserved;
};

struct SchemaAttributes {
    static constexpr std::uint64_t kHasName = 1U << 1U;
    static constexpr std::uint64_t kHasEntries = 1U << 4U;
    static constexpr std::uint64_t kHasEntryCount = 1U << 5U;
    static constexpr std::uint64_t kHasStaticBytes = 1U << 6U;
    static constexpr std::uint64_t kHasPacking = 1U << 7U;
    static constexpr std::uint64_t kHasId = 1U << 8U;

    static constexpr std::uint64_t kStatic = 1;
    static constexpr std::uint64_t kDynamic = 2;
    static constexpr std::uint64_t kUnion = 3;

    std::uint64_t fields;
    const char* name;
    std::uint64_t type;
    std::uint64_t flags;
    const SchemaEntry* entries;
    std::size_t entryCount;
    std::size_t staticBytes;
    std::size_t packing;
    std::uint64_t id;
};

struct EnumEntry {
    const char* name;
    std::uint64_t value;
    std::int8_t isFlag;
};

struct EnumAttributes {
    static constexpr std::uint64_t kHasEntries = 1U << 2U;
    static constexpr std::uint64_t kHasEntryCount = 1U << 3U;
    static constexpr std::uint64_t kHasBytes = 1U << 4U;
    static constexpr std::uint64_t kHasId = 1U << 5U;

    std::uint64_t fields;
    const char* name;
    const EnumEntry* entries;
    std::size_t entryCount;
    std::size_t bytes;
    std::uint64_t id;
};

/// Lower ids are the program's to choose.
inline constexpr std::uint64_t kFirstDynamicSchema = std::uint64_t{1} << 32U;

} // namespace wg::collector::nvtx
