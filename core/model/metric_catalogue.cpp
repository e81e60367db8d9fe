#include "core/model/metric_catalogue.h"

#include "core/base/text.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace wg {
namespace {

constexpr std::string_view kCatalogueJson =
#include "metrics_json.inc"
    ;

using Json = nlohmann::ordered_json;

MetricInfo metricOf(const Json& entry, bool isNvprof) {
    MetricInfo metric{entry.at("name"),
                      entry.at("unit"),
                      entry.at("meaning"),
                      isNvprof,
                      {},
                      entry.value("note", ""),
                      entry.value("labels", std::vector<std::string>()),
                      entry.value("stored", "")};
    const Json formulas = entry.value("on", Json::object());
    for (const auto& formula : formulas.items()) {
        // A list, where versions of CUPTI name the counters differently. A lone string iterates as itself.
        for (const Json& expression : formula.value()) {
            metric.formulas.push_back({formula.key(), expression});
        }
    }
    return metric;
}

std::vector<std::string> translated(const std::vector<std::string>& words,
                                    const std::map<std::string, std::string>& dictionary) {
    std::vector<std::string> phrases;
    for (const std::string& word : words) {
        const auto found = dictionary.find(word);
        phrases.push_back(found == dictionary.end() ? word : found->second);
    }
    std::erase(phrases, "");
    return phrases;
}

} // namespace

std::optional<double> MetricInfo::derive(const CounterLookup& valueOf) const {
    for (const MetricFormula& formula : formulas) {
        if (std::ranges::all_of(countersIn(formula.expression),
                                [&](const std::string& counter) { return valueOf(counter).has_value(); })) {
            return evaluate(formula.expression, valueOf);
        }
    }
    return std::nullopt;
}

bool MetricInfo::mentions(std::string_view text) const {
    const auto holds = [text](const std::string& part) { return containsIgnoringCase(part, text); };
    return holds(name) || holds(meaning) || std::ranges::any_of(labels, holds) ||
           std::ranges::any_of(formulas, holds, &MetricFormula::expression);
}

bool MetricInfo::isCollectable() const {
    // Nsight Compute works these out by itself.
    const bool isComputed = name.starts_with("launch__") || name.starts_with("derived__") ||
                            name.starts_with("sm__maximum_warps") || !looksLikeCounter(name);
    return isNvprof ? !formulas.empty() : !isComputed;
}

const MetricCatalogue& MetricCatalogue::instance() {
    static const MetricCatalogue catalogue;
    return catalogue;
}

MetricCatalogue::MetricCatalogue() {
    const Json file = Json::parse(kCatalogueJson);
    for (const std::string group : {"nvprof", "counters"}) {
        for (const Json& entry : file.at(group)) {
            const std::size_t position = m_metrics.size();
            const MetricInfo& metric = m_metrics.emplace_back(metricOf(entry, group == "nvprof"));
            m_byName[metric.name] = position;
            for (const std::string& label : metric.labels) {
                m_byLabel.emplace(label, position);
            }
            for (const std::int64_t id : entry.value("ids", std::vector<std::int64_t>())) {
                m_byNvprofId[id] = position;
            }
        }
    }
    for (const Json& entry : file.at("sets")) {
        m_sets.push_back({entry.at("name"), entry.at("meaning"), entry.at("members")});
    }
    MetricSet& all = m_sets.emplace_back(MetricSet{"all", "Every nvprof metric, except those of NVLink and PCIe"});
    for (const MetricInfo& metric : m_metrics) {
        if (!metric.formulas.empty() && !metric.name.starts_with("nvlink_") && !metric.name.starts_with("pcie_")) {
            all.members.push_back(metric.name);
        }
    }
    for (const Json& entry : file.at("stalls")) {
        m_stallReasons.push_back({entry.at("key"), entry.at("title"), entry.at("fix")});
    }
    m_words = file.at("words");
    m_rollUps = file.at("rollups");
}

const MetricInfo* MetricCatalogue::find(std::string_view name) const {
    const auto found = m_byName.find(name);
    return found == m_byName.end() ? nullptr : &m_metrics[found->second];
}

const MetricSet* MetricCatalogue::findSet(std::string_view name) const {
    const auto found = std::ranges::find(m_sets, name, &MetricSet::name);
    return found == m_sets.end() ? nullptr : &*found;
}

const MetricInfo* MetricCatalogue::findNvprofId(std::int64_t id) const {
    const auto found = m_byNvprofId.find(id);
    return found == m_byNvprofId.end() ? nullptr : &m_metrics[found->second];
}

const MetricInfo* MetricCatalogue::findLabel(std::string_view label, std::string_view unit) const {
    for (auto [entry, end] = m_byLabel.equal_range(label); entry != end; ++entry) {
        if (const MetricInfo& metric = m_metrics[entry->second]; (metric.unit == "%") == (unit == "%")) {
            return &metric;
        }
    }
    return nullptr;
}

std::string MetricCatalogue::meaningOf(std::string_view name) const {
    if (const MetricInfo* metric = find(name)) {
        return metric->meaning;
    }
    const std::size_t unitEnd = name.find("__");
    if (unitEnd == std::string_view::npos) {
        return "Not in the catalogue, and shown as its file gives it";
    }
    // Some names begin with a group, as in "SM_A.TriageAC.sm__cycles_active.avg".
    const std::string_view unit = name.substr(0, unitEnd).substr(name.rfind('.', unitEnd) + 1);
    const std::vector<std::string> parts = split(name.substr(unitEnd + 2), '.');
    const std::vector<std::string> rollUps = translated({parts.begin() + 1, parts.end()}, m_rollUps);
    return fmt::format("{}: {}{}{}", fmt::join(translated({std::string(unit)}, m_words), ""),
                       fmt::join(translated(split(parts.front(), '_'), m_words), " "), rollUps.empty() ? "" : "; ",
                       fmt::join(rollUps, ", "));
}

StallReason MetricCatalogue::stallReason(std::string_view key) const {
    // PC sampling spells this one in the plural.
    const auto found =
        std::ranges::find(m_stallReasons, key == "no_instructions" ? "no_instruction" : key, &StallReason::key);
    return found == m_stallReasons.end() ? StallReason{std::string(key), std::string(key)} : *found;
}

} // namespace wg
