#include "core/import/nsys/nsys_payloads.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace wg {
namespace {

using nlohmann::ordered_json;

constexpr std::string_view kPayloadKey = "payload";
/// An object that keeps its keys in order takes quadratic time to build.
constexpr std::size_t kMaxStructureBytes = std::size_t{128} << 10U;
/// Copying and printing JSON recurse.
constexpr int kMaxJsonDepth = 32;

bool isNestedTooDeeply(std::string_view json) {
    int depth = 0;
    bool isInString = false;
    for (std::size_t at = 0; at < json.size() && depth <= kMaxJsonDepth; ++at) {
        const char c = json[at];
        if (c == '"') {
            isInString = !isInString;
        } else if (isInString) {
            at += c == '\\' ? 1 : 0;
        } else if (c == '[' || c == '{') {
            ++depth;
        } else if (c == ']' || c == '}') {
            --depth;
        }
    }
    return depth > kMaxJsonDepth;
}

/// nsys writes one structure as an object and several as a list, and wraps each in its schema's name if that has one.
ordered_json structuresInJson(std::string_view text) {
    ordered_json parsed = isNestedTooDeeply(text) ? ordered_json(text) : ordered_json::parse(text, nullptr, false);
    if (parsed.is_discarded()) {
        parsed = text;
    }
    ordered_json structures = ordered_json::array();
    const auto isObject = [](const ordered_json& value) { return value.is_object(); };
    if (parsed.is_array() && std::all_of(parsed.begin(), parsed.end(), isObject)) {
        structures = std::move(parsed);
    } else if (parsed.is_object()) {
        structures.push_back(std::move(parsed));
    } else {
        structures.emplace_back()[std::string(kPayloadKey)] = std::move(parsed);
    }
    for (ordered_json& structure : structures) {
        if (structure.size() == 1 && structure.front().is_object()) {
            ordered_json inner = std::move(structure.front());
            structure = std::move(inner);
        }
    }
    return structures;
}

void addJsonArgument(Arguments& arguments, std::string_view key, const ordered_json& value) {
    if (value.is_number_unsigned()) {
        addUnsignedArgument(arguments, key, value.get<std::uint64_t>());
    } else if (value.is_number_integer()) {
        arguments.add(key, value.get<std::int64_t>());
    } else if (value.is_number_float()) {
        arguments.add(key, value.get<double>());
    } else if (value.is_string()) {
        // A text of fixed length is exported with its padding.
        const std::string_view text = value.get_ref<const std::string&>();
        arguments.add(key, text.substr(0, text.find('\0')));
    } else if (value.is_null()) {
        arguments.add(key, std::monostate());
    } else {
        arguments.add(key, JsonText{value.dump(-1, ' ', false, ordered_json::error_handler_t::replace)});
    }
}

} // namespace

NsysPayloadColumns::NsysPayloadColumns(NsysImport& job, ForeignTable& table)
    : m_job(job), m_schemas(job), m_uint64(table.column("uint64Value")), m_int64(table.column("int64Value")),
      m_uint32(table.column("uint32Value")), m_int32(table.column("int32Value")), m_double(table.column("doubleValue")),
      m_float(table.column("floatValue")), m_json(table.column("jsonText")), m_jsonId(table.column("jsonTextId")),
      m_binary(table.column("binaryData")) {}

void NsysPayloadColumns::addScalar(Arguments& arguments, const ForeignRow& row) const {
    if (!row.isNull(m_uint64)) {
        addUnsignedArgument(arguments, kPayloadKey, static_cast<std::uint64_t>(row.integer(m_uint64)));
        return;
    }
    for (const Column column : {m_int64, m_uint32, m_int32}) {
        if (!row.isNull(column)) {
            arguments.add(kPayloadKey, row.integer(column));
            return;
        }
    }
    for (const Column column : {m_double, m_float}) {
        if (const std::optional<double> value = row.maybeReal(column)) {
            arguments.add(kPayloadKey, *value);
            return;
        }
    }
}

ordered_json NsysPayloadColumns::structures(const ForeignRow& row, std::int64_t domain) {
    const Bytes blob = row.blob(m_binary);
    const std::string json =
        row.isNull(m_jsonId) ? std::string(row.text(m_json)) : m_job.strings.text(row.integer(m_jsonId));
    ordered_json found = ordered_json::array();
    if (std::max(blob.size(), json.size()) > kMaxStructureBytes) {
        ++m_undecoded;
    } else if (!json.empty()) {
        found = structuresInJson(json);
    } else if (!blob.empty()) {
        m_undecoded += m_schemas.decode(domain, blob, found) ? 0 : 1;
    }
    return found;
}

void NsysPayloadColumns::addTo(Arguments& arguments, const ForeignRow& row, std::int64_t domain) {
    addScalar(arguments, row);
    if (row.isNull(m_json) && row.isNull(m_jsonId) && row.isNull(m_binary)) {
        return;
    }
    std::map<std::string, int> uses;
    for (const Argument& earlier : arguments) {
        ++uses[std::string(earlier.key)];
    }
    for (const ordered_json& structure : structures(row, domain)) {
        for (const auto& [key, value] : structure.items()) {
            const int use = ++uses[key];
            addJsonArgument(arguments, use == 1 ? key : fmt::format("{} ({})", key, use), value);
        }
    }
}

void NsysPayloadColumns::finish() const {
    reportUnread(m_job.writer, m_undecoded, "NVTX payload with parts in an unknown layout",
                 "NVTX payloads with parts in an unknown layout");
}

} // namespace wg
