#include "collector/inject/nvtx_payload_hooks.h"

#include "collector/inject/guarded_hook.h"
#include "collector/inject/nvtx_payload_reader.h"
#include "collector/inject/nvtx_schemas.h"

namespace wg::collector {
namespace {

using nvtx::PayloadData;
using nvtx::PayloadSlot;

template <auto Record>
auto begin(const void* handle, const PayloadData* payloads, std::size_t count) {
    const nvtx::Domain& domain = nvtx::domainOf(handle);
    return Record(domain, nvtx::PayloadEvent(domain, payloads, count).messageOrSchemaName());
}

int pop(const void* handle, const PayloadData* payloads, std::size_t count) {
    const nvtx::Domain& domain = nvtx::domainOf(handle);
    return nvtx::pop(domain, nvtx::PayloadEvent(domain, payloads, count).message());
}

void end(const void* handle, std::uint64_t range, const PayloadData* payloads, std::size_t count) {
    const nvtx::Domain& domain = nvtx::domainOf(handle);
    nvtx::end(domain, range, nvtx::PayloadEvent(domain, payloads, count).message());
}

std::uint64_t registerSchema(const void* domain, const nvtx::SchemaAttributes* attributes) {
    return attributes == nullptr ? 0 : nvtx::registerSchema(nvtx::domainOf(domain), *attributes);
}

std::uint64_t registerEnum(const void* domain, const nvtx::EnumAttributes* attributes) {
    return attributes == nullptr ? 0 : nvtx::registerEnum(nvtx::domainOf(domain), *attributes);
}

/// Python's nvtx asks once for each domain, so the answer cannot follow pauses and capture windows.
std::uint8_t isDomainEnabled(const void* /*domain*/) {
    return 1;
}

void submitEvent(const void* /*domain*/, const PayloadData* /*payloads*/, std::size_t /*count*/) {
    nvtx::noteDeferredEvents();
}

void submitBatch(const void* /*domain*/, const void* /*batch*/) {
    nvtx::noteDeferredEvents();
}

template <auto Hook>
void set(const nvtx::ExtensionSegment& segment, PayloadSlot slot) {
    if (const auto index = static_cast<std::size_t>(slot); index < segment.slotCount) {
        segment.slots[index] = reinterpret_cast<std::intptr_t>(&GuardedHook<Hook>::call);
    }
}

} // namespace

void installNvtxPayloadHooks(const nvtx::ExtensionModule& module) {
    constexpr std::uint16_t kOldestVersion = 0x0103;
    constexpr std::uint16_t kFirstWithDeferredEvents = 0x0104;
    constexpr std::uint16_t kNextMajorVersion = 0x0200;
    if (module.id != nvtx::kPayloadModule || module.segmentCount == 0 || module.compatibility < kOldestVersion ||
        module.compatibility >= kNextMajorVersion) {
        return;
    }
    nvtx::initialize();
    const nvtx::ExtensionSegment& segment = *module.segments;
    set<&registerSchema>(segment, PayloadSlot::RegisterSchema);
    set<&registerEnum>(segment, PayloadSlot::RegisterEnum);
    set<&begin<&nvtx::mark>>(segment, PayloadSlot::Mark);
    set<&begin<&nvtx::push>>(segment, PayloadSlot::Push);
    set<&begin<&nvtx::start>>(segment, PayloadSlot::Start);
    set<&pop>(segment, PayloadSlot::Pop);
    set<&end>(segment, PayloadSlot::End);
    set<&isDomainEnabled>(segment, PayloadSlot::IsDomainEnabled);
    if (module.compatibility >= kFirstWithDeferredEvents) {
        set<&submitEvent>(segment, PayloadSlot::SubmitEvent);
        set<&submitBatch>(segment, PayloadSlot::SubmitBatch);
    }
}

} // namespace wg::collector
