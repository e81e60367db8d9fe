#pragma once

#include "core/analysis/compare/statistics.h"

#include <vector>

namespace wg {

/// Sums a series of known length in batches of whole iterations.
class Batches {
public:
    Batches(std::int64_t count, std::int64_t iterations)
        : m_count(count), m_iterations(iterations > 1 && count >= iterations ? iterations : count),
          m_sums(static_cast<std::size_t>(std::min(m_iterations, kMostBatches))) {}

    /// What comes beyond the length is left out.
    void add(std::int64_t ns) {
        if (m_added < m_count) {
            const std::int64_t iteration = m_added++ * m_iterations / m_count;
            auto& [sumNs, count] = m_sums[static_cast<std::size_t>(iteration * std::ssize(m_sums) / m_iterations)];
            sumNs += static_cast<double>(ns);
            ++count;
        }
    }
    [[nodiscard]] Observation total() const { return totalOf(sumNs()); }
    /// A total of which this series is a sample, with the same relative noise.
    [[nodiscard]] Observation totalOf(double totalNs) const {
        const double scale = sumNs() > 0 ? totalNs / sumNs() : 1;
        std::vector<double> estimates;
        for (const auto& [batchNs, count] : m_sums) {
            if (count > 0) {
                estimates.push_back(batchNs / count * static_cast<double>(m_added) * scale);
            }
        }
        return {totalNs, noiseOfBatches(estimates)};
    }

private:
    /// Neighbouring iterations are alike, so they are taken together in at most this many batches.
    static constexpr std::int64_t kMostBatches = 20;

    [[nodiscard]] double sumNs() const {
        double totalNs = 0;
        for (const auto& [batchNs, count] : m_sums) {
            totalNs += batchNs;
        }
        return totalNs;
    }

    std::int64_t m_count = 0;
    std::int64_t m_iterations = 0;
    std::int64_t m_added = 0;
    std::vector<std::pair<double, double>> m_sums;
};

} // namespace wg
