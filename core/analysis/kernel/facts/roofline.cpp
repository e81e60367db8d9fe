#include "core/analysis/kernel/facts/finders.h"

#include <fmt/core.h>

namespace wg {

void findRoofline(const CounterValues& values, const KernelEvidence& evidence, KernelFacts& facts) {
    Roofline roofline;
    bool isCounted = false;
    const auto orRated = [&](MaybeReal measured, double rated) {
        roofline.hasRatedPeaks = roofline.hasRatedPeaks || (!measured && rated > 0);
        return measured || rated <= 0 ? measured : rated;
    };
    const MaybeReal clockHz = values.first({"sm__cycles_elapsed.avg.per_second", "gpc__cycles_elapsed.avg.per_second"});
    const auto timesClock = [&](MaybeReal each) {
        return each && clockHz ? MaybeReal(*each * *clockHz) : std::nullopt;
    };
    const Architecture sm = facts.fit.sm != nullptr ? *facts.fit.sm : Architecture();
    const double ratedSmCyclesPerS = static_cast<double>(facts.fit.multiprocessors.value_or(0)) *
                                     clockHz.value_or(static_cast<double>(evidence.device.clockKhz.value_or(0)) * 1e3);
    for (const auto& [name, letter, nvprofName, lanes] :
         {std::tuple("FP32", 'f', "flop_count_sp", sm.fp32Lanes), {"FP64", 'd', "flop_count_dp", sm.fp64Lanes}}) {
        const auto operations = [prefix =
                                     fmt::format("sm__sass_thread_inst_executed_op_{}", letter)](const char* rollUp) {
            return fmt::format("({0}add_pred_on.{1} + {0}mul_pred_on.{1} + 2 * {0}fma_pred_on.{1})", prefix, rollUp);
        };
        MaybeReal flopsPerS = values.first({operations("sum") + " / seconds", fmt::format("{} / seconds", nvprofName)});
        flopsPerS = flopsPerS ? flopsPerS : timesClock(values.first({operations("sum.per_cycle_elapsed")}));
        isCounted = isCounted || flopsPerS;
        if (flopsPerS > 0) {
            const MaybeReal peak = timesClock(values.first(
                {fmt::format("2 * sm__sass_thread_inst_executed_op_{}fma_pred_on.sum.peak_sustained", letter)}));
            roofline.precisions.push_back(
                {name, *flopsPerS, orRated(peak, 2 * static_cast<double>(lanes) * ratedSmCyclesPerS)});
        }
    }
    facts.hasNoFlops = isCounted && roofline.precisions.empty();
    const MaybeReal bytesPerS = values.first({"dram__bytes.sum.per_second", "dram__bytes.sum / seconds",
                                              "(dram__bytes_read.sum + dram__bytes_write.sum) / seconds",
                                              "dram_read_throughput + dram_write_throughput",
                                              "(dram_read_bytes + dram_write_bytes) / seconds"});
    if (bytesPerS > 0 && !roofline.precisions.empty()) {
        roofline.bytesPerS = *bytesPerS;
        roofline.peakBytesPerS =
            orRated(values.first({"dram__bytes.sum.peak_sustained * dram__cycles_elapsed.avg.per_second"}),
                    static_cast<double>(evidence.device.memoryBandwidthBytesPerS.value_or(0)));
        facts.roofline = roofline;
    }
    facts.fp64Slowdown = values.first({"sm__sass_thread_inst_executed_op_ffma_pred_on.sum.peak_sustained / "
                                       "sm__sass_thread_inst_executed_op_dfma_pred_on.sum.peak_sustained"});
    if (!facts.fp64Slowdown && sm.fp64Lanes > 0) {
        facts.fp64Slowdown = static_cast<double>(sm.fp32Lanes) / static_cast<double>(sm.fp64Lanes);
    }
}

RoofPlace placeOn(const Roofline& roofline, const Roofline::Precision& precision) {
    RoofPlace place{precision.flopsPerS / roofline.bytesPerS};
    if (precision.peakFlopsPerS > 0 && roofline.peakBytesPerS > 0) {
        place.ridgeFlopsPerByte = *precision.peakFlopsPerS / *roofline.peakBytesPerS;
        place.shareOfRoof =
            std::max(precision.flopsPerS / *precision.peakFlopsPerS, roofline.bytesPerS / *roofline.peakBytesPerS);
    }
    return place;
}

} // namespace wg
