#pragma once

#include "core/import/nsys/nsys_payload_schemas.h"

namespace wg {

/// Reads the payload columns of NVTX_EVENTS.
class NsysPayloadColumns {
public:
    NsysPayloadColumns(NsysImport& job, ForeignTable& table);

    /// A scalar becomes `payload`, and each field of a structure an argument of its own.
    void addTo(Arguments& arguments, const ForeignRow& row, std::int64_t domain);
    /// A list with an object for each structure, whether it was exported as JSON or as bytes.
    nlohmann::ordered_json structures(const ForeignRow& row, std::int64_t domain);
    /// Notes the payloads that could not be read in full.
    void finish() const;

private:
    void addScalar(Arguments& arguments, const ForeignRow& row) const;

    NsysImport& m_job;
    NsysPayloadSchemas m_schemas;
    Column m_uint64, m_int64, m_uint32, m_int32, m_double, m_float, m_json, m_jsonId, m_binary;
    std::int64_t m_undecoded = 0;
};

} // namespace wg
