// Uses NVTX's payload extension through NVIDIA's own header. Usage: nvtx-payload-program nccl|messages|deferred
// It exits with 77 if the toolkit has no such header.
#if __has_include(<nvtx3/nvToolsExtPayload.h>)

#include <nvtx3/nvToolsExtPayload.h>

#include <array>
#include <cstddef>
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

/// A collective has its payload at the push, and the making of a communicator at the pop.
int behaveLikeNccl() {
    const std::uint64_t schema =
        registerSchema({{0, NVTX_PAYLOAD_ENTRY_TYPE_SIZE, "Message size [bytes]"}}, NVTX_PAYLOAD_SCHEMA_TYPE_STATIC,
                       nullptr, NVTX_PAYLOAD_SCHEMA_ID_STATIC_START);
    const std::size_t bytes = 4096;
    const nvtxPayloadData_t data{schema, sizeof(bytes), &bytes};
    nvtxEventAttributes_t event{NVTX_VERSION, sizeof(event)};
    event.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
    event.message.registered = nvtxDomainRegisterStringA(domain, "ncclCommInitRank");
    nvtxDomainRangePushEx(domain, &event);
    const int depth = nvtxRangePopPayload(domain, &data, 1);
    event.message.registered = nvtxDomainRegisterStringA(domain, "ncclAllReduce");
    event.payloadType = NVTX_PAYLOAD_TYPE_EXT;
    event.reserved0 = 1;
    event.payload.ullValue = reinterpret_cast<std::uintptr_t>(&data);
    nvtxDomainRangePushEx(domain, &event);
    nvtxDomainRangePop(domain);
    return schema == NVTX_PAYLOAD_SCHEMA_ID_STATIC_START && depth == 0 && nvtxDomainIsEnabled(domain) != 0 ? 0 : 1;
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
    const std::string mode = argv[1];
    if (mode == "deferred") {
        return submitDeferred();
    }
    return mode == "nccl" ? behaveLikeNccl() : nameByPayload();
}

#else

int main() {
    return 77;
}

#endif
