#pragma once

#include "collector/inject/nvtx_payload_abi.h"
#include "collector/inject/nvtx_recorder.h"

#include <span>

/// The layouts that a program registers for its payloads, in which an event may carry its message and its colour.
namespace wg::collector::nvtx {

/// These two give the id, which is the program's own if it chose one.
std::uint64_t registerSchema(const Domain& domain, const SchemaAttributes& attributes);
std::uint64_t registerEnum(const Domain& domain, const EnumAttributes& attributes);

struct PayloadMessage {
    std::string text;
    std::string schemaName;
    std::optional<std::uint32_t> argb;

    [[nodiscard]] std::string_view textOrSchemaName() const { return text.empty() ? schemaName : text; }
};

/// Payloads of an unknown schema are passed over, and none is read beyond its stated size.
PayloadMessage readMessage(const Domain& domain, std::span<const PayloadData> payloads);

} // namespace wg::collector::nvtx
