#pragma once

#include "core/model/metric_expression.h"

#include <cstdint>
#include <map>
#include <span>

namespace wg {

struct MetricFormula {
    /// One chip of each generation for which it holds, such as "TU102,GA100".
    std::string chips;
    std::string expression;
};

struct MetricInfo {
    std::string name;
    std::string unit;
    std::string meaning;
    /// Whether the name is nvprof's. Otherwise it is Nsight Compute's.
    bool isNvprof = false;
    /// Of an nvprof metric. The first whose counters a chip has is that chip's.
    std::vector<MetricFormula> formulas;
    /// How it differs from nvprof's, or why it has no formula.
    std::string note;
    /// What Nsight Compute's details page calls it.
    std::vector<std::string> labels;
    /// In nvprof's files: "double", "uint64" or "level".
    std::string storedAs;

    [[nodiscard]] std::optional<double> derive(const CounterLookup& valueOf) const;
    /// By name, label, meaning or counter, ignoring case.
    [[nodiscard]] bool mentions(std::string_view text) const;
    [[nodiscard]] bool isCollectable() const;
};

struct MetricSet {
    std::string name;
    std::string meaning;
    /// Metrics and other sets.
    std::vector<std::string> members;
};

struct StallReason {
    /// As in counters' names: "long_scoreboard".
    std::string key;
    std::string title;
    /// Empty if it is harmless or cannot be helped.
    std::string fix;
};

/// What resources/metrics.json says.
class MetricCatalogue {
public:
    static const MetricCatalogue& instance();

    /// nvprof's first.
    [[nodiscard]] std::span<const MetricInfo> metrics() const { return m_metrics; }
    [[nodiscard]] std::span<const MetricSet> sets() const { return m_sets; }
    [[nodiscard]] std::span<const StallReason> stallReasons() const { return m_stallReasons; }

    // These give null for what is not there.
    [[nodiscard]] const MetricInfo* find(std::string_view name) const;
    [[nodiscard]] const MetricSet* findSet(std::string_view name) const;
    [[nodiscard]] const MetricInfo* findNvprofId(std::int64_t id) const;
    /// One label can stand for two metrics; the unit tells which.
    [[nodiscard]] const MetricInfo* findLabel(std::string_view label, std::string_view unit) const;

    /// For a counter that is not listed, its name is spelt out.
    [[nodiscard]] std::string meaningOf(std::string_view name) const;
    [[nodiscard]] StallReason stallReason(std::string_view key) const;

private:
    MetricCatalogue();

    std::vector<MetricInfo> m_metrics;
    std::vector<MetricSet> m_sets;
    std::vector<StallReason> m_stallReasons;
    std::map<std::string, std::size_t, std::less<>> m_byName;
    std::multimap<std::string, std::size_t, std::less<>> m_byLabel;
    std::map<std::int64_t, std::size_t> m_byNvprofId;
    std::map<std::string, std::string> m_words;
    std::map<std::string, std::string> m_rollUps;
};

/// Whether it has the shape of a hardware counter's name, as in "dram__bytes.sum".
inline bool looksLikeCounter(std::string_view name) {
    return name.find("__") != std::string_view::npos;
}

} // namespace wg
