#pragma once

#include "core/import/nsys/nsys_import.h"

#include <nlohmann/json_fwd.hpp>

namespace wg {

/// Decodes the NVTX payloads that `nsys export --include-blobs true` stores, by the schemas that the program
/// registered.
class NsysPayloadSchemas {
public:
    explicit NsysPayloadSchemas(NsysImport& job);

    /// Appends to `payloads` an object for each one in `blob`. False if any part could not be decoded.
    bool decode(std::int64_t domain, Bytes blob, nlohmann::ordered_json& payloads) const;

private:
    struct Entry {
        std::string name;
        std::int64_t type = 0;
        std::int64_t flags = 0;
        /// A length, or the index of the entry that holds it.
        std::uint64_t detail = 0;
        /// 0 if it follows the entry before.
        std::uint64_t offset = 0;
    };
    struct Schema {
        std::uint64_t bytes = 0;
        /// By index.
        std::map<std::int64_t, Entry> entries;
    };
    struct Enumeration {
        std::uint64_t bytes = 0;
        std::map<std::int64_t, std::string> names;
    };
    /// A domain and a schema's id. The tables do not say which process registered it.
    using Key = std::pair<std::int64_t, std::int64_t>;

    class Decoder;

    void readSchemas();
    void readEnumerations();

    NsysImport& m_job;
    std::map<Key, Schema> m_schemas;
    std::map<Key, Enumeration> m_enumerations;
};

} // namespace wg
