// Uses NVTX's payload extension through NVIDIA's own header. Usage: nvtx-payload-program MODE
// It exits with 77 if the toolkit has no such header.
#if __has_include(<nvtx3/nvToolsExtPayload.h>)

#include <nvtx3/nvToolsExtPayload.h>

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <cstddef>
#include <cstring>
#include <map>
#include <string>
#include <thread>
#include <vector>

namespace {

nvtxDomainHandle_t domain = nullptr;

std::uint64_t registerSchema(const std::vector<nvtxPayloadSchemaEntry_t>& entries,
                             std::uint64_t type = NVTX_PAYLOAD_SCHEMA_TYPE_STATIC, const char* name = nullptr,
                             std::uint64_t id = 0) {
    nvtxPayloadSchemaAttr_t attributes{};
    attributes.fieldMask = NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_TYPE | NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_ENTRIES |
                           NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_NUM_ENTRIES | NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_NAME |
                           (id != 0 ? NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_SCHEMA_ID : 0);
    attributes.name = name;
    attributes.type = type;
    attributes.entries = entries.data();
    attributes.numEntries = entries.size();
    attributes.schemaId = id;
    return nvtxPayloadSchemaRegister(domain, &attributes);
}

nvtxPayloadSchemaEntry_t message(std::uint64_t type, std::uint64_t flags = 0, std::uint64_t detail = 0,
                                 std::uint64_t offset = 0) {
    return {NVTX_PAYLOAD_ENTRY_FLAG_EVENT_MESSAGE | flags, type, "message", nullptr, detail, offset};
}

template <typename Payload>
void mark(std::uint64_t schema, const Payload& payload, std::size_t bytes = sizeof(Payload)) {
    const nvtxPayloadData_t data{schema, bytes, &payload};
    nvtxMarkPayload(domain, &data, 1);
}

std::uint64_t registerEnum(const std::vector<nvtxPayloadEnum_t>& entries, std::size_t bytes, std::uint64_t id = 0) {
    nvtxPayloadEnumAttr_t attributes{};
    attributes.fieldMask = NVTX_PAYLOAD_ENUM_ATTR_FIELD_ENTRIES | NVTX_PAYLOAD_ENUM_ATTR_FIELD_NUM_ENTRIES |
                           NVTX_PAYLOAD_ENUM_ATTR_FIELD_SIZE | (id != 0 ? NVTX_PAYLOAD_ENUM_ATTR_FIELD_SCHEMA_ID : 0);
    attributes.entries = entries.data();
    attributes.numEntries = entries.size();
    attributes.sizeOfEnum = bytes;
    attributes.schemaId = id;
    return nvtxPayloadEnumRegister(domain, &attributes);
}

nvtxEventAttributes_t eventNamed(const char* name, std::uint32_t category = 0) {
    nvtxEventAttributes_t event{NVTX_VERSION, sizeof(event)};
    event.category = category;
    event.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
    event.message.registered = nvtxDomainRegisterStringA(domain, name);
    return event;
}

nvtxEventAttributes_t eventWith(const char* name, const nvtxPayloadData_t* payloads, int count = 1) {
    nvtxEventAttributes_t event = eventNamed(name);
    event.payloadType = NVTX_PAYLOAD_TYPE_EXT;
    event.reserved0 = count;
    event.payload.ullValue = reinterpret_cast<std::uintptr_t>(payloads);
    return event;
}

void markNamed(const char* name, const std::vector<nvtxPayloadData_t>& payloads) {
    const nvtxEventAttributes_t event = eventWith(name, payloads.data(), static_cast<int>(payloads.size()));
    nvtxDomainMarkEx(domain, &event);
}

template <typename Payload>
nvtxPayloadData_t dataOf(std::uint64_t schema, const Payload& payload) {
    return {schema, sizeof(payload), &payload};
}

void callCollective(const char* name, const nvtxPayloadData_t& data) {
    const nvtxEventAttributes_t event = eventWith(name, &data);
    nvtxDomainRangePushEx(domain, &event);
    nvtxDomainRangePop(domain);
}

/// A collective has its payload at the push, and the making of a communicator at the pop.
int behaveLikeNccl() {
    constexpr std::uint64_t kFirstId = NVTX_PAYLOAD_SCHEMA_ID_STATIC_START;
    // In NCCL 2.25 the enumeration and the schema of ncclCommFinalize have the same id.
    constexpr std::uint64_t kSharedId = kFirstId + 14;
    const auto registerAs = [](std::uint64_t id, const std::vector<nvtxPayloadSchemaEntry_t>& entries) {
        return registerSchema(entries, NVTX_PAYLOAD_SCHEMA_TYPE_STATIC, nullptr, id);
    };
    registerEnum({{"Sum", 0}, {"Product", 1}, {"Max", 2}}, sizeof(int), kSharedId);
    const nvtxPayloadSchemaEntry_t communicator{0, NVTX_PAYLOAD_ENTRY_TYPE_UINT64, "NCCL communicator ID"};
    constexpr std::uint64_t kHash = 0xFEDCBA9876543210;

    const struct {
        std::uint64_t communicator;
        int ranks, rank;
    } init{kHash, 8, 3};
    const nvtxPayloadData_t initData =
        dataOf(registerAs(kFirstId, {communicator,
                                     {0, NVTX_PAYLOAD_ENTRY_TYPE_INT, "No. of ranks", nullptr, 0, 8},
                                     {0, NVTX_PAYLOAD_ENTRY_TYPE_INT, "Rank", nullptr, 0, 12}}),
               init);
    const nvtxEventAttributes_t event = eventNamed("ncclCommInitRank");
    nvtxDomainRangePushEx(domain, &event);
    const int depth = nvtxRangePopPayload(domain, &initData, 1);
    callCollective("ncclCommFinalize", dataOf(registerAs(kSharedId, {communicator}), kHash));

    struct Reduction {
        std::uint64_t communicator;
        std::size_t bytes;
        int operation;
    };
    const std::uint64_t reduction =
        registerAs(kFirstId + 5, {communicator,
                                  {0, NVTX_PAYLOAD_ENTRY_TYPE_SIZE, "Message size [bytes]", nullptr, 0, 8},
                                  {0, kSharedId, "Reduction operation", nullptr, 0, 16}});
    callCollective("ncclAllReduce", dataOf(reduction, Reduction{7, 4096, 2}));
    // An operation that the program made has no name.
    callCollective("ncclReduceScatter", dataOf(reduction, Reduction{7, 64, 9}));
    return initData.schemaId == kFirstId && depth == 0 && nvtxDomainIsEnabled(domain) != 0 ? 0 : 1;
}

int markScalars() {
    nvtxEventAttributes_t event = eventNamed("scalar");
    const auto markAs = [&event](int type, auto value) {
        event.payloadType = type;
        // The rest of the union is whatever it was before.
        event.payload.ullValue = 0xAAAAAAAAAAAAAAAA;
        std::memcpy(&event.payload, &value, sizeof(value));
        nvtxMarkEx(&event);
    };
    markAs(NVTX_PAYLOAD_TYPE_UNSIGNED_INT64, UINT64_MAX);
    markAs(NVTX_PAYLOAD_TYPE_UNSIGNED_INT64, INT64_MAX);
    markAs(NVTX_PAYLOAD_TYPE_INT64, INT64_MIN);
    markAs(NVTX_PAYLOAD_TYPE_DOUBLE, 2.5);
    markAs(NVTX_PAYLOAD_TYPE_DOUBLE, std::nan(""));
    markAs(NVTX_PAYLOAD_TYPE_UNSIGNED_INT32, UINT32_MAX);
    markAs(NVTX_PAYLOAD_TYPE_INT32, -7);
    markAs(NVTX_PAYLOAD_TYPE_FLOAT, 0.1F);
    markAs(NVTX_PAYLOAD_UNKNOWN, 1);
    return 0;
}

int useCategories() {
    const auto markIn = [](nvtxDomainHandle_t in, const char* name, std::uint32_t category) {
        const nvtxEventAttributes_t event = eventNamed(name, category);
        nvtxDomainMarkEx(in, &event);
    };
    nvtxNameCategoryA(1, "io");
    nvtxNameCategoryW(2, L"größe");
    nvtxDomainNameCategoryA(domain, 1, "network");
    markIn(nullptr, "narrow", 1);
    markIn(nullptr, "wide", 2);
    markIn(domain, "own domain", 1);
    markIn(domain, "number", 2);
    markIn(domain, "none", 0);
    markIn(domain, "named later", 3);
    const nvtxEventAttributes_t started = eventNamed("started", 3);
    nvtxDomainRangeEnd(domain, nvtxDomainRangeStartEx(domain, &started));
    nvtxDomainNameCategoryW(domain, 3, L"late");
    std::thread([&] { markIn(domain, "other thread", 1); }).join();
    if (fork() == 0) {
        markIn(domain, "child", 1);
        _exit(0);
    }
    wait(nullptr);
    mark(registerSchema({{0, NVTX_PAYLOAD_ENTRY_TYPE_CATEGORY}}, NVTX_PAYLOAD_SCHEMA_TYPE_STATIC, "from a payload"), 1);
    const nvtxEventAttributes_t open = eventNamed("never closed", 1);
    nvtxDomainRangePushEx(domain, &open);
    return 0;
}

void markNumbers() {
    const struct {
        std::int8_t small;
        std::uint16_t half;
        std::uint16_t brain;
        long double wide;
        __int128_t huge;
        std::uintptr_t address;
        std::array<std::uint8_t, 3> bytes;
        std::uint8_t flags;
        std::int16_t sign;
        int hidden;
    } numbers{-3, 0xC100, 0x3FC0, 0.25L, -(static_cast<__int128_t>(1) << 70), 0xBEEF, {1, 0xAB, 0}, 5, -1, 9};
    markNamed("numbers",
              {dataOf(registerSchema({{0, NVTX_PAYLOAD_ENTRY_TYPE_INT8, "small"},
                                      {0, NVTX_PAYLOAD_ENTRY_TYPE_FLOAT16, "half"},
                                      {0, NVTX_PAYLOAD_ENTRY_TYPE_BF16, "brain"},
                                      {0, NVTX_PAYLOAD_ENTRY_TYPE_LONGDOUBLE, "wide"},
                                      {0, NVTX_PAYLOAD_ENTRY_TYPE_INT128, "huge"},
                                      {0, NVTX_PAYLOAD_ENTRY_TYPE_ADDRESS, "address"},
                                      {NVTX_PAYLOAD_ENTRY_FLAG_ARRAY_FIXED_SIZE, NVTX_PAYLOAD_ENTRY_TYPE_BYTE, "bytes",
                                       nullptr, 3},
                                      {0, registerEnum({{"Read", 1, 1}, {"Write", 2, 1}, {"Sync", 4, 1}}, 1), "flags"},
                                      {0, registerEnum({{"Minus", UINT64_MAX}}, 2), "sign"},
                                      {NVTX_PAYLOAD_ENTRY_FLAG_HIDE, NVTX_PAYLOAD_ENTRY_TYPE_INT, "hidden"}}),
                      numbers)});
}

void markTexts() {
    const struct {
        std::array<char, 4> full;
        std::array<char32_t, 4> wide;
        const char* pointer;
        const char* null;
        nvtxStringHandle_t registered;
        const char* password;
    } texts{{'f', 'u', 'l', 'l'},
            {U"süß"},
            "https://me:hunter2@host/data",
            nullptr,
            nvtxDomainRegisterStringA(domain, "kept"),
            "correct horse"};
    markNamed("texts", {dataOf(registerSchema({{0, NVTX_PAYLOAD_ENTRY_TYPE_CSTRING, "full", nullptr, 4},
                                               {0, NVTX_PAYLOAD_ENTRY_TYPE_CSTRING_UTF32, "wide", nullptr, 4},
                                               {0, NVTX_PAYLOAD_ENTRY_TYPE_CSTRING, "url"},
                                               {0, NVTX_PAYLOAD_ENTRY_TYPE_CSTRING, "null"},
                                               {0, NVTX_PAYLOAD_ENTRY_TYPE_NVTX_REGISTERED_STRING_HANDLE, "registered"},
                                               {0, NVTX_PAYLOAD_ENTRY_TYPE_CSTRING, "password"}}),
                               texts)});
}

void markContainers() {
    struct Point {
        char tag;
        double x;
    };
    const std::uint64_t point =
        registerSchema({{0, NVTX_PAYLOAD_ENTRY_TYPE_CHAR, "tag"}, {0, NVTX_PAYLOAD_ENTRY_TYPE_DOUBLE, "x"}});
    const struct {
        std::array<short, 3> shape;
        Point origin;
        std::array<Point, 2> path;
    } nested{{4, -5, 6}, {1, 0.5}, {{{2, 1.5}, {3, 2.5}}}};
    markNamed("nested", {dataOf(registerSchema({{NVTX_PAYLOAD_ENTRY_FLAG_ARRAY_FIXED_SIZE,
                                                 NVTX_PAYLOAD_ENTRY_TYPE_SHORT, "shape", nullptr, 3},
                                                {0, point, "origin"},
                                                {NVTX_PAYLOAD_ENTRY_FLAG_ARRAY_FIXED_SIZE, point, "path", nullptr, 2}}),
                                nested)});

    const std::array<int, 7> dynamic{2, 10, 20, 7, 8, 0, 99};
    markNamed(
        "dynamic",
        {dataOf(registerSchema({{0, NVTX_PAYLOAD_ENTRY_TYPE_INT, "count"},
                                {NVTX_PAYLOAD_ENTRY_FLAG_ARRAY_LENGTH_INDEX, NVTX_PAYLOAD_ENTRY_TYPE_INT, "counted"},
                                {NVTX_PAYLOAD_ENTRY_FLAG_ARRAY_ZERO_TERMINATED, NVTX_PAYLOAD_ENTRY_TYPE_INT, "ended"},
                                {0, NVTX_PAYLOAD_ENTRY_TYPE_INT, "last"}},
                               NVTX_PAYLOAD_SCHEMA_TYPE_DYNAMIC),
                dynamic)});

    const struct {
        const int* inside;
        std::uintptr_t outside;
        std::uint64_t fromHere;
        int target;
    } pointers{&dynamic[1], 0x1000, 0, 42};
    markNamed("pointers",
              {dataOf(registerSchema({{NVTX_PAYLOAD_ENTRY_FLAG_POINTER | NVTX_PAYLOAD_ENTRY_FLAG_ARRAY_FIXED_SIZE,
                                       NVTX_PAYLOAD_ENTRY_TYPE_INT, "inside", nullptr, 2},
                                      {NVTX_PAYLOAD_ENTRY_FLAG_POINTER, NVTX_PAYLOAD_ENTRY_TYPE_FLOAT, "outside"},
                                      {NVTX_PAYLOAD_ENTRY_FLAG_OFFSET_FROM_HERE, NVTX_PAYLOAD_ENTRY_TYPE_INT, "near"}}),
                      pointers),
               dataOf(NVTX_TYPE_PAYLOAD_SCHEMA_REFERENCED, dynamic)});
    markNamed("no schema", {dataOf(NVTX_PAYLOAD_ENTRY_TYPE_INT, 5),
                            {NVTX_PAYLOAD_ENTRY_TYPE_CSTRING, SIZE_MAX, "text"},
                            {NVTX_TYPE_PAYLOAD_SCHEMA_RAW, 2, "AB"}});
}

int recordValues() {
    markNumbers();
    markTexts();
    markContainers();
    const std::array<int, 2> first{1, 2};
    const std::array<int, 2> last{3, 4};
    const nvtxPayloadData_t firstData =
        dataOf(registerSchema({{0, NVTX_PAYLOAD_ENTRY_TYPE_INT, "a"}, {0, NVTX_PAYLOAD_ENTRY_TYPE_INT, "b"}},
                              NVTX_PAYLOAD_SCHEMA_TYPE_STATIC, "both ends"),
               first);
    const nvtxPayloadData_t lastData =
        dataOf(registerSchema({{0, NVTX_PAYLOAD_ENTRY_TYPE_INT, "b"}, {0, NVTX_PAYLOAD_ENTRY_TYPE_INT, "c"}}), last);
    nvtxRangePushPayload(domain, &firstData, 1);
    nvtxRangePopPayload(domain, &lastData, 1);
    std::thread([&, id = nvtxRangeStartPayload(domain, &firstData, 1)] {
        nvtxRangeEndPayload(domain, id, &lastData, 1);
    }).join();
    return 0;
}

/// A read past a payload's size would end the program.
int markFaultyPayloads() {
    const auto pageBytes = static_cast<std::size_t>(getpagesize());
    auto* const page =
        static_cast<char*>(mmap(nullptr, 2 * pageBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    char* const edge = page + pageBytes;
    std::memset(page, 1, pageBytes);
    mprotect(edge, pageBytes, PROT_NONE);
    const nvtxPayloadSchemaEntry_t before{0, NVTX_PAYLOAD_ENTRY_TYPE_UINT8, "before"};
    for (const nvtxPayloadSchemaEntry_t& entry : std::vector<nvtxPayloadSchemaEntry_t>{
             {0, NVTX_PAYLOAD_ENTRY_TYPE_INT64, "beyond", nullptr, 0, 12},
             {NVTX_PAYLOAD_ENTRY_FLAG_ARRAY_FIXED_SIZE, NVTX_PAYLOAD_ENTRY_TYPE_INT64, "long", nullptr, UINT64_MAX},
             {NVTX_PAYLOAD_ENTRY_FLAG_ARRAY_ZERO_TERMINATED, NVTX_PAYLOAD_ENTRY_TYPE_CSTRING, "endless"},
             {NVTX_PAYLOAD_ENTRY_FLAG_OFFSET_FROM_BASE, NVTX_PAYLOAD_ENTRY_TYPE_INT, "far"},
             {0, NVTX_PAYLOAD_ENTRY_TYPE_CSTRING, "wild pointer"},
             {0, NVTX_PAYLOAD_ENTRY_TYPE_NVTX_REGISTERED_STRING_HANDLE, "wild handle"},
             {0, 54321, "unknown type"}}) {
        markNamed("faulty", {{registerSchema({before, entry}, NVTX_PAYLOAD_SCHEMA_TYPE_DYNAMIC), 16, edge - 16}});
    }
    const char* const unended = edge - 3;
    markNamed("others", {dataOf(registerSchema({{0, NVTX_PAYLOAD_ENTRY_TYPE_CSTRING, "unended"}}), unended),
                         dataOf(registerSchema({before}, NVTX_PAYLOAD_SCHEMA_TYPE_UNION), 1),
                         dataOf(12345, 1),
                         {NVTX_PAYLOAD_ENTRY_TYPE_INT, 4, nullptr}});
    const std::vector<int> large(100'001, 6);
    markNamed("large", {{registerSchema({{NVTX_PAYLOAD_ENTRY_FLAG_ARRAY_FIXED_SIZE, NVTX_PAYLOAD_ENTRY_TYPE_INT, "all",
                                          nullptr, large.size() - 1},
                                         {0, NVTX_PAYLOAD_ENTRY_TYPE_INT, "after"}}),
                         large.size() * sizeof(int), large.data()}});
    return 0;
}

int behaveLikePyTorch() {
    nvtxRangePushA("aten::mm, op_id = 7, sizes = [[2, 3], [3, 4]]");
    nvtxRangePop();
    nvtxRangePushA("aten::mm, seq = 1, op_id = 8");
    nvtxRangePop();
    return 0;
}

void markInEveryLayout() {
    struct Inner {
        char tag;
        double value;
    };
    const struct {
        char first;
        Inner inner;
        std::array<short, 3> array;
        const char* text;
    } nested{1, {2, 3}, {4, 5, 6}, "after a nested schema"};
    const std::uint64_t inner =
        registerSchema({{0, NVTX_PAYLOAD_ENTRY_TYPE_CHAR}, {0, NVTX_PAYLOAD_ENTRY_TYPE_DOUBLE}});
    mark(registerSchema({{0, NVTX_PAYLOAD_ENTRY_TYPE_CHAR},
                         {0, inner},
                         {NVTX_PAYLOAD_ENTRY_FLAG_ARRAY_FIXED_SIZE, NVTX_PAYLOAD_ENTRY_TYPE_SHORT, nullptr, nullptr, 3},
                         message(NVTX_PAYLOAD_ENTRY_TYPE_CSTRING, NVTX_PAYLOAD_ENTRY_FLAG_POINTER)}),
         nested);

    const std::uint64_t embedded = registerSchema({message(NVTX_PAYLOAD_ENTRY_TYPE_CSTRING_UTF8, 0, 8, 2)});
    mark(embedded, "..embedded and more");
    mark(embedded, "..cut short", 5);

    const struct {
        std::uint16_t length;
        std::array<char, 3> skipped;
        std::array<char16_t, 8> text;
    } dynamic{5, {'a', 'b', 0}, {u"größer"}};
    mark(registerSchema({{0, NVTX_PAYLOAD_ENTRY_TYPE_UINT16},
                         {NVTX_PAYLOAD_ENTRY_FLAG_ARRAY_ZERO_TERMINATED, NVTX_PAYLOAD_ENTRY_TYPE_CSTRING},
                         message(NVTX_PAYLOAD_ENTRY_TYPE_CSTRING_UTF16, NVTX_PAYLOAD_ENTRY_FLAG_ARRAY_LENGTH_INDEX)},
                        NVTX_PAYLOAD_SCHEMA_TYPE_DYNAMIC),
         dynamic);
    mark(registerSchema({{0, NVTX_PAYLOAD_ENTRY_TYPE_INT}}, NVTX_PAYLOAD_SCHEMA_TYPE_STATIC, "its schema's name"), 7);
    mark(12345, 7);
}

int nameByPayload() {
    markInEveryLayout();
    struct Label {
        std::uint32_t argb;
        nvtxStringHandle_t text;
    };
    const std::uint64_t schema = registerSchema(
        {{0, NVTX_PAYLOAD_ENTRY_TYPE_COLOR_ARGB}, message(NVTX_PAYLOAD_ENTRY_TYPE_NVTX_REGISTERED_STRING_HANDLE)});
    const Label first{0xFF00FF00, nvtxDomainRegisterStringA(domain, "first")};
    const Label renamed{0xFF00FF00, nvtxDomainRegisterStringA(domain, "renamed")};
    const nvtxPayloadData_t firstData{schema, sizeof(first), &first};
    const nvtxPayloadData_t renamedData{schema, sizeof(renamed), &renamed};

    nvtxRangePushPayload(domain, &firstData, 1);
    nvtxDomainRangePop(domain);
    nvtxRangePushPayload(domain, &firstData, 1);
    nvtxRangePopPayload(domain, &renamedData, 1);
    std::thread([&, id = nvtxRangeStartPayload(domain, &firstData, 1)] {
        nvtxRangeEndPayload(domain, id, &renamedData, 1);
    }).join();
    nvtxEventAttributes_t event{NVTX_VERSION, sizeof(event)};
    event.payloadType = NVTX_PAYLOAD_TYPE_EXT;
    event.reserved0 = 1;
    event.payload.ullValue = reinterpret_cast<std::uintptr_t>(&firstData);
    nvtxRangeEndPayload(domain, nvtxDomainRangeStartEx(domain, &event), nullptr, 0);
    return 0;
}

int submitDeferred() {
#ifdef NVTX3EXT_CBID_nvtxEventSubmit
    nvtxEventSubmit(domain, nullptr, 0);
    return 0;
#else
    return 77;
#endif
}

} // namespace

int main(int /*argc*/, char** argv) {
    domain = nvtxDomainCreateA("NCCL");
    const std::map<std::string, int (*)()> modes{{"nccl", behaveLikeNccl},       {"messages", nameByPayload},
                                                 {"scalars", markScalars},       {"categories", useCategories},
                                                 {"values", recordValues},       {"faulty", markFaultyPayloads},
                                                 {"pytorch", behaveLikePyTorch}, {"deferred", submitDeferred}};
    return modes.at(argv[1])();
}

#else

int main() {
    return 77;
}

#endif
