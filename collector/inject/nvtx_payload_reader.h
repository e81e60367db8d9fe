#pragma once

#include "collector/inject/nvtx_payload_abi.h"
#include "collector/inject/nvtx_recorder.h"
#include "collector/inject/value_buffer.h"

namespace wg::collector::nvtx {

/// What the payloads of one event say: its values, and perhaps its message, colour and category. None is read beyond
/// its stated size, and what cannot be read is counted.
class PayloadEvent {
public:
    /// `stated` is what the event's attributes say, which takes precedence.
    PayloadEvent(const Domain& domain, const PayloadData* payloads, std::size_t count, const Message& stated = {});
    PayloadEvent(const PayloadEvent&) = delete;

    /// These two point into the event.
    [[nodiscard]] Message message() const;
    [[nodiscard]] Message messageOrSchemaName() const;

private:
    class Reader;

    std::string_view m_statedText;
    std::string m_text;
    std::string_view m_schemaName;
    std::optional<std::uint32_t> m_argb;
    ValueBuffer m_values;
    Details m_details;
};

} // namespace wg::collector::nvtx
