#include "collector/inject/nvtx_hooks.h"

#include "collector/inject/cuda_tracer.h"
#include "collector/inject/guarded_hook.h"
#include "collector/inject/nvtx_payload_reader.h"
#include "collector/inject/nvtx_recorder.h"

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>
#include <utf8.h>

#include <type_traits>

namespace wg::collector {
namespace {

using Attributes = const nvtxEventAttributes_t*;

std::string_view textOf(const char* text) {
    return text == nullptr ? "" : text;
}

std::string textOf(const wchar_t* text) {
    std::string utf8Text;
    for (; text != nullptr && *text != 0; ++text) {
        // The reader replaces what is not valid.
        utf8::unchecked::append(static_cast<std::uint32_t>(*text), std::back_inserter(utf8Text));
    }
    return utf8Text;
}

/// A value with no key, which needs no memory from the heap: a program may annotate its own `malloc`.
class ScalarPayload {
public:
    explicit ScalarPayload(const nvtxEventAttributes_t& attributes) : m_bits(attributes.payload.ullValue) {
        using spool::ValueForm;
        switch (attributes.payloadType) {
        case NVTX_PAYLOAD_TYPE_UNSIGNED_INT64: describe(ValueForm::Unsigned, sizeof(std::uint64_t)); break;
        case NVTX_PAYLOAD_TYPE_INT64: describe(ValueForm::Signed, sizeof(std::int64_t)); break;
        case NVTX_PAYLOAD_TYPE_DOUBLE: describe(ValueForm::Real, sizeof(double)); break;
        case NVTX_PAYLOAD_TYPE_UNSIGNED_INT32: describe(ValueForm::Unsigned, sizeof(std::uint32_t)); break;
        case NVTX_PAYLOAD_TYPE_INT32: describe(ValueForm::Signed, sizeof(std::int32_t)); break;
        case NVTX_PAYLOAD_TYPE_FLOAT: describe(ValueForm::Real, sizeof(float)); break;
        default: break;
        }
    }

    /// Empty if the type is none of NVTX's scalars.
    [[nodiscard]] std::string_view bytes() const {
        return {reinterpret_cast<const char*>(this),
                m_header.dataBytes == 0 ? 0 : sizeof(m_header) + m_header.dataBytes};
    }

private:
    void describe(spool::ValueForm form, std::uint8_t bytes) {
        m_header = {.form = form, .unitBytes = bytes, .dataBytes = bytes};
    }

    spool::ValueHeader m_header;
    [[maybe_unused]] std::uint64_t m_bits;
};
static_assert(std::has_unique_object_representations_v<ScalarPayload>);

/// Calls `record` with the message, and the category and the payload of the attributes.
template <typename Record>
[[gnu::noinline]] auto withDetails(const nvtx::Domain& domain, const nvtxEventAttributes_t& attributes,
                                   nvtx::Message message, Record record) {
    nvtx::Details details{.category = attributes.category};
    message.details = &details;
    if (attributes.payloadType == nvtx::kExtendedPayload) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        const auto* payloads = reinterpret_cast<const nvtx::PayloadData*>(attributes.payload.ullValue);
        const auto count = static_cast<std::size_t>(std::max(attributes.reserved0, 0));
        return record(nvtx::PayloadEvent(domain, payloads, count, message).messageOrSchemaName());
    }
    const ScalarPayload scalar(attributes);
    details.values = scalar.bytes();
    details.lostValues = details.values.empty() && attributes.payloadType != NVTX_PAYLOAD_UNKNOWN ? 1 : 0;
    return record(message);
}

template <typename Record>
[[gnu::always_inline]] inline auto withAttributes(const nvtx::Domain& domain, const nvtxEventAttributes_t& attributes,
                                                  std::string_view text, Record record) {
    const auto argb = attributes.colorType == NVTX_COLOR_ARGB ? std::optional(attributes.color) : std::nullopt;
    const nvtx::Message message{.text = text, .argb = argb};
    const bool hasDetails = attributes.category != 0 || attributes.payloadType != NVTX_PAYLOAD_UNKNOWN;
    return hasDetails ? withDetails(domain, attributes, message, record) : record(message);
}

/// Calls `record` with the message in any of NVTX's three forms, or else that of the payload.
template <typename Char, typename Record>
auto withMessage(const nvtx::Domain& /*domain*/, const Char* text, Record record) {
    return record(nvtx::Message{.text = textOf(text)});
}

template <typename Record>
auto withMessage(const nvtx::Domain& domain, Attributes attributes, Record record) {
    if (attributes == nullptr) {
        return record(nvtx::Message{});
    }
    switch (attributes->messageType) {
    case NVTX_MESSAGE_TYPE_ASCII: return withAttributes(domain, *attributes, textOf(attributes->message.ascii), record);
    case NVTX_MESSAGE_TYPE_UNICODE:
        return withAttributes(domain, *attributes, textOf(attributes->message.unicode), record);
    case NVTX_MESSAGE_TYPE_REGISTERED:
        if (const auto* text = reinterpret_cast<const std::string*>(attributes->message.registered)) {
            return withAttributes(domain, *attributes, *text, record);
        }
        [[fallthrough]];
    default: return withAttributes(domain, *attributes, {}, record);
    }
}

template <auto Record, typename Text>
auto inDomain(nvtxDomainHandle_t handle, Text text) {
    const nvtx::Domain& domain = nvtx::domainOf(handle);
    return withMessage(domain, text, [&domain](const nvtx::Message& message) { return Record(domain, message); });
}

template <auto Record, typename Text>
auto inDefaultDomain(Text text) {
    return inDomain<Record>(nullptr, text);
}

int popInDomain(nvtxDomainHandle_t domain) {
    return nvtx::pop(nvtx::domainOf(domain));
}

int popInDefaultDomain() {
    return popInDomain(nullptr);
}

void endInDomain(nvtxDomainHandle_t domain, nvtxRangeId_t range) {
    nvtx::end(nvtx::domainOf(domain), range);
}

void endInDefaultDomain(nvtxRangeId_t range) {
    endInDomain(nullptr, range);
}

template <typename Char>
void nameCategoryInDomain(nvtxDomainHandle_t domain, std::uint32_t category, const Char* name) {
    nvtx::nameCategory(nvtx::domainOf(domain), category, textOf(name));
}

template <typename Char>
void nameCategory(std::uint32_t category, const Char* name) {
    nameCategoryInDomain(nullptr, category, name);
}

template <typename Char>
const void* createDomain(const Char* name) {
    return &nvtx::domainNamed(textOf(name));
}

template <typename Char>
const void* registerString(nvtxDomainHandle_t /*domain*/, const Char* text) {
    return &nvtx::registerString(textOf(text));
}

template <typename Char>
void nameThread(std::uint32_t thread, const Char* name) {
    nvtx::nameThread(thread, textOf(name));
}

template <typename Char>
void nameStream(void* stream, const Char* name) {
    if (const std::optional<std::uint32_t> id = cudaStreamId(stream)) {
        nvtx::nameStream(*id, textOf(name));
    }
}

/// One module's table. NVTX makes every entry that is left alone do nothing.
class HookTable {
public:
    HookTable(const NvtxExportTableCallbacks& callbacks, NvtxCallbackModule module) {
        if (callbacks.GetModuleFunctionTable(module, &m_table, &m_size) == 0) {
            m_size = 0;
        }
    }

    template <auto Hook>
    void set(unsigned id) const {
        // The size that NVTX reports is the index of the last entry, and a null entry follows it.
        if (m_size > 0 && id <= m_size && m_table[id] != nullptr) {
            *m_table[id] = reinterpret_cast<NvtxFunctionPointer>(&GuardedHook<Hook>::call);
        }
    }

    /// The three forms of a call have consecutive ids.
    template <auto Record>
    void setExAsciiAndWide(unsigned exId) const {
        set<&inDefaultDomain<Record, Attributes>>(exId);
        set<&inDefaultDomain<Record, const char*>>(exId + 1);
        set<&inDefaultDomain<Record, const wchar_t*>>(exId + 2);
    }

private:
    NvtxFunctionTable m_table = nullptr;
    unsigned m_size = 0;
};

} // namespace

bool installNvtxHooks(NvtxExportTableGetter getExportTable) {
    const auto* callbacks = static_cast<const NvtxExportTableCallbacks*>(getExportTable(NVTX_ETID_CALLBACKS));
    if (callbacks == nullptr) {
        return false;
    }
    nvtx::initialize();

    const HookTable core(*callbacks, NVTX_CB_MODULE_CORE);
    core.setExAsciiAndWide<&nvtx::mark>(NVTX_CBID_CORE_MarkEx);
    core.setExAsciiAndWide<&nvtx::start>(NVTX_CBID_CORE_RangeStartEx);
    core.setExAsciiAndWide<&nvtx::push>(NVTX_CBID_CORE_RangePushEx);
    core.set<&endInDefaultDomain>(NVTX_CBID_CORE_RangeEnd);
    core.set<&popInDefaultDomain>(NVTX_CBID_CORE_RangePop);
    core.set<&nameCategory<char>>(NVTX_CBID_CORE_NameCategoryA);
    core.set<&nameCategory<wchar_t>>(NVTX_CBID_CORE_NameCategoryW);
    core.set<&nameThread<char>>(NVTX_CBID_CORE_NameOsThreadA);
    core.set<&nameThread<wchar_t>>(NVTX_CBID_CORE_NameOsThreadW);

    const HookTable domains(*callbacks, NVTX_CB_MODULE_CORE2);
    domains.set<&inDomain<&nvtx::mark, Attributes>>(NVTX_CBID_CORE2_DomainMarkEx);
    domains.set<&inDomain<&nvtx::start, Attributes>>(NVTX_CBID_CORE2_DomainRangeStartEx);
    domains.set<&inDomain<&nvtx::push, Attributes>>(NVTX_CBID_CORE2_DomainRangePushEx);
    domains.set<&endInDomain>(NVTX_CBID_CORE2_DomainRangeEnd);
    domains.set<&popInDomain>(NVTX_CBID_CORE2_DomainRangePop);
    domains.set<&nameCategoryInDomain<char>>(NVTX_CBID_CORE2_DomainNameCategoryA);
    domains.set<&nameCategoryInDomain<wchar_t>>(NVTX_CBID_CORE2_DomainNameCategoryW);
    domains.set<&registerString<char>>(NVTX_CBID_CORE2_DomainRegisterStringA);
    domains.set<&registerString<wchar_t>>(NVTX_CBID_CORE2_DomainRegisterStringW);
    domains.set<&createDomain<char>>(NVTX_CBID_CORE2_DomainCreateA);
    domains.set<&createDomain<wchar_t>>(NVTX_CBID_CORE2_DomainCreateW);

    const HookTable driver(*callbacks, NVTX_CB_MODULE_CUDA);
    driver.set<&nameStream<char>>(NVTX_CBID_CUDA_NameCuStreamA);
    driver.set<&nameStream<wchar_t>>(NVTX_CBID_CUDA_NameCuStreamW);
    const HookTable runtime(*callbacks, NVTX_CB_MODULE_CUDART);
    runtime.set<&nameStream<char>>(NVTX_CBID_CUDART_NameCudaStreamA);
    runtime.set<&nameStream<wchar_t>>(NVTX_CBID_CUDART_NameCudaStreamW);
    return true;
}

} // namespace wg::collector
