#include "collector/inject/nvtx_hooks.h"

#include "collector/inject/cuda_tracer.h"
#include "collector/inject/guarded_hook.h"
#include "collector/inject/nvtx_recorder.h"
#include "collector/inject/nvtx_schemas.h"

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

/// Calls `record` with the message in any of NVTX's three forms, or else that of the payload.
template <typename Char, typename Record>
auto withMessage(const nvtx::Domain& /*domain*/, const Char* text, Record record) {
    return record(nvtx::Message{textOf(text), {}});
}

template <typename Record>
auto withMessage(const nvtx::Domain& domain, Attributes attributes, Record record) {
    if (attributes == nullptr) {
        return record(nvtx::Message{});
    }
    const auto argb = attributes->colorType == NVTX_COLOR_ARGB ? std::optional(attributes->color) : std::nullopt;
    switch (attributes->messageType) {
    case NVTX_MESSAGE_TYPE_ASCII: return record(nvtx::Message{textOf(attributes->message.ascii), argb});
    case NVTX_MESSAGE_TYPE_UNICODE: return record(nvtx::Message{textOf(attributes->message.unicode), argb});
    case NVTX_MESSAGE_TYPE_REGISTERED:
        if (const auto* text = reinterpret_cast<const std::string*>(attributes->message.registered)) {
            return record(nvtx::Message{*text, argb});
        }
        [[fallthrough]];
    default: break;
    }
    nvtx::PayloadMessage found;
    if (attributes->payloadType == nvtx::kExtendedPayload && attributes->reserved0 > 0) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        const auto* payloads = reinterpret_cast<const nvtx::PayloadData*>(attributes->payload.ullValue);
        found = nvtx::readMessage(domain, {payloads, static_cast<std::size_t>(attributes->reserved0)});
    }
    return record(nvtx::Message{found.textOrSchemaName(), argb ? argb : found.argb});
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

void endInDefaultDomain(nvtxRangeId_t range) {
    nvtx::end(range);
}

void endInDomain(nvtxDomainHandle_t /*domain*/, nvtxRangeId_t range) {
    nvtx::end(range);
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
    core.set<&nameThread<char>>(NVTX_CBID_CORE_NameOsThreadA);
    core.set<&nameThread<wchar_t>>(NVTX_CBID_CORE_NameOsThreadW);

    const HookTable domains(*callbacks, NVTX_CB_MODULE_CORE2);
    domains.set<&inDomain<&nvtx::mark, Attributes>>(NVTX_CBID_CORE2_DomainMarkEx);
    domains.set<&inDomain<&nvtx::start, Attributes>>(NVTX_CBID_CORE2_DomainRangeStartEx);
    domains.set<&inDomain<&nvtx::push, Attributes>>(NVTX_CBID_CORE2_DomainRangePushEx);
    domains.set<&endInDomain>(NVTX_CBID_CORE2_DomainRangeEnd);
    domains.set<&popInDomain>(NVTX_CBID_CORE2_DomainRangePop);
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
