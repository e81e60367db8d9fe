#include "core/metrics/kernel_facts.h"

#include "core/metrics/catalogue.h"
#include "core/metrics/diagnosis.h"
#include "core/model/text.h"

#include <fmt/core.h>

#include <cmath>

namespace wg {
namespace {

using Expressions = std::initializer_list<std::string_view>;

/// The readings of a kernel. In expressions, "@e" and "@a" stand for the two long roll-ups, and "seconds" for its
/// duration.
class Values {
public:
    explicit Values(const KernelEvidence& evidence) {
        for (const auto& [metric, value, unit] : evidence.readings) {
            if (value) {
                m_values[commonName(metric)] = unit == "level" ? *value * 10 : *value;
            }
        }
        if (const MaybeReal ns = first({kDurationMetric}) ? first({kDurationMetric}) : evidence.durationNs; ns > 0) {
            m_values["seconds"] = *ns / 1e9;
        }
    }

    /// The first that has a value.
    [[nodiscard]] MaybeReal first(Expressions expressions) const { return portion({}, expressions).second; }

    void addPortion(std::vector<Portion>& portions, const std::string& title, Expressions expressions) const {
        if (const auto [found, percent] = portion(title, expressions); percent) {
            portions.insert(std::ranges::upper_bound(portions, *percent, std::greater(), &Portion::percent), found);
        }
    }

private:
    /// Sums over SMs and over their schedulers are the same, and Blackwell has renamed two counters.
    static std::string commonName(const std::string& name) {
        const std::string plain = replaced(name, "dram__bytes_op_", "dram__bytes_");
        return plain.find(".sum") == std::string::npos ? plain : replaced(plain, "smsp__sass_", "sm__sass_");
    }

    [[nodiscard]] std::pair<Portion, MaybeReal> portion(const std::string& title, Expressions expressions) const {
        for (const std::string_view brief : expressions) {
            const std::string expression =
                replaced(replaced(std::string(brief), "@e", ".avg.pct_of_peak_sustained_elapsed"), "@a",
                         ".avg.pct_of_peak_sustained_active");
            const MaybeReal value = evaluate(expression, [this](std::string_view name) {
                const auto found = m_values.find(commonName(std::string(name)));
                return found == m_values.end() ? MaybeReal() : found->second;
            });
            if (value) {
                return {{title, *value, countersIn(expression).front()}, value};
            }
        }
        return {};
    }

    std::map<std::string, double> m_values;
};

MaybeReal orBusiest(MaybeReal measured, const std::vector<Portion>& parts) {
    return measured || parts.empty() ? measured : parts.front().percent;
}

void findBusyUnits(const Values& values, KernelFacts& facts) {
    const auto pipe = [&](const std::string& title, Expressions from) { values.addPortion(facts.pipes, title, from); };
    const Expressions fp64{"sm__pipe_fp64_cycles_active@a", "sm__pipe_fp64_cycles_active@e",
                           "sm__inst_executed_pipe_fp64@a", "double_precision_fu_utilization"};
    pipe("FP64", fp64);
    pipe("FP32", {"sm__pipe_fma_cycles_active@a", "sm__pipe_fma_cycles_active@e", "single_precision_fu_utilization"});
    pipe("Integer and logic", {"sm__pipe_alu_cycles_active@a", "sm__pipe_alu_cycles_active@e"});
    pipe("Arithmetic", {"alu_fu_utilization"});
    pipe("FP16", {"half_precision_fu_utilization"});
    pipe("Tensor cores",
         {"sm__pipe_tensor_cycles_active@a", "sm__pipe_tensor_cycles_active@e", "tensor_precision_fu_utilization"});
    pipe("Transcendental", {"sm__inst_executed_pipe_xu@a", "sm__inst_executed_pipe_xu@e", "special_fu_utilization"});
    pipe("Load/store issue", {"sm__inst_executed_pipe_lsu@a", "sm__memory_throughput@e"});
    pipe("Instruction issue", {"smsp__issue_active@a", "issue_slot_utilization"});
    facts.fp64Percent = values.first(fp64);
    facts.computePercent = values.first({"sm__throughput@e"});

    const auto unit = [&](const std::string& title, Expressions from) {
        values.addPortion(facts.memoryUnits, title, from);
    };
    unit("Device memory", {"gpu__dram_throughput@e", "dram__throughput@e", "dram_utilization"});
    unit("L2 cache", {"lts__throughput@e", "l2_utilization"});
    unit("L1 and shared memory", {"l1tex__throughput@e", "l1tex__throughput@a", "l1_shared_utilization"});
    unit("L1 and texture cache", {"tex_utilization"});
    unit("Shared memory", {"shared_utilization"});
    unit("Load/store units", {"ldst_fu_utilization"});
    unit("Host memory", {"sysmem_utilization"});
    facts.memoryPercent = values.first({"gpu__compute_memory_throughput@e"});

    // Without the two totals, the busiest part stands in: as a lower bound, unless the main parts are all there.
    const auto standIn = [](MaybeReal total, const std::vector<Portion>& parts, std::size_t mainParts) {
        const MaybeReal percent = orBusiest(total, parts);
        return total || parts.size() >= mainParts || percent >= threshold::kBusy ? percent : std::nullopt;
    };
    facts.computePercent = standIn(facts.computePercent, facts.pipes, 2);
    facts.memoryPercent = standIn(facts.memoryPercent, facts.memoryUnits, 3);
}

void findCoalescing(const Values& values, KernelFacts& facts) {
    facts.coalescedPercent =
        values.first({"100 * memory_l2_theoretical_sectors_global_ideal / memory_l2_theoretical_sectors_global"});
    facts.coalescedAccesses = "accesses";
    const bool isExact = facts.coalescedPercent.has_value();
    const MaybeReal loaded = facts.traffic.globalLoadBytes;
    const MaybeReal stored = facts.traffic.globalStoreBytes;
    facts.globalSectors = loaded && stored ? MaybeReal((*loaded + *stored) / 32) : std::nullopt;
    for (const auto& [operation, accesses, bytes] : {std::tuple("ld", "loads", loaded), {"st", "stores", stored}}) {
        // A few scattered results do not matter beside many loads, nor the reverse.
        if (facts.globalSectors && *bytes / 32 < *facts.globalSectors / 10) {
            continue;
        }
        const MaybeReal percent =
            values.first({fmt::format("smsp__sass_average_data_bytes_per_sector_mem_global_op_{}.pct", operation),
                          fmt::format("g{}_efficiency", operation)});
        // With no access of a kind, its efficiency reads 0.
        if (!isExact && percent > 0 && percent < facts.coalescedPercent.value_or(101)) {
            facts.coalescedPercent = percent;
            facts.coalescedAccesses = accesses;
        }
        facts.sectorsPerRequest =
            std::max(facts.sectorsPerRequest,
                     values.first({fmt::format("l1tex__t_sectors_pipe_lsu_mem_global_op_{0}.sum / "
                                               "l1tex__t_requests_pipe_lsu_mem_global_op_{0}.sum",
                                               operation),
                                   fmt::format("l1tex__average_t_sectors_per_request_pipe_lsu_mem_global_op_{}.ratio",
                                               operation)}));
    }
}

MaybeReal conflictPercentOf(const Values& values) {
    if (const MaybeReal counted =
            values.first({"100 - 100 * memory_l1_wavefronts_shared_ideal / memory_l1_wavefronts_shared",
                          "100 * (l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_ld.sum + "
                          "l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_st.sum) / "
                          "(l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum + "
                          "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_st.sum)",
                          "100 * l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum / "
                          "l1tex__data_pipe_lsu_wavefronts_mem_shared.sum"})) {
        return counted;
    }
    // nvprof does not give the width of an access, and 16-byte words take four passes with no conflict.
    const MaybeReal passes = std::max(values.first({"shared_load_transactions_per_request"}),
                                      values.first({"shared_store_transactions_per_request"}));
    const MaybeReal efficiency = values.first({"shared_efficiency"});
    return passes > 4 || (passes >= 1.5 && efficiency && efficiency <= 110 / *passes) ? MaybeReal(100 - 100 / *passes)
                                                                                      : std::nullopt;
}

MemoryTraffic trafficOf(const Values& values) {
    return {values.first({"32 * l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum", "gld_throughput * seconds",
                          "32 * gld_transactions"}),
            values.first({"32 * l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum", "gst_throughput * seconds",
                          "32 * gst_transactions"}),
            values.first(
                {"32 * (l1tex__t_sectors_pipe_lsu_mem_local_op_ld.sum + l1tex__t_sectors_pipe_lsu_mem_local_op_st.sum)",
                 "(local_load_throughput + local_store_throughput) * seconds"}),
            values.first({"l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum + "
                          "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_st.sum",
                          "shared_load_transactions + shared_store_transactions"}),
            values.first({"l1tex__t_sector_hit_rate.pct", "tex_cache_hit_rate"}),
            values.first({"32 * lts__t_sectors_srcunit_tex_op_read.sum", "32 * l2_read_transactions",
                          "l2_read_throughput * seconds"}),
            values.first({"32 * lts__t_sectors_srcunit_tex_op_write.sum", "32 * l2_write_transactions",
                          "l2_write_throughput * seconds"}),
            values.first({"lts__t_sector_hit_rate.pct", "l2_tex_hit_rate", "l2_tex_read_hit_rate"}),
            values.first({"dram__bytes_read.sum", "dram_read_bytes", "32 * dram_read_transactions",
                          "dram_read_throughput * seconds"}),
            values.first({"dram__bytes_write.sum", "dram_write_bytes", "32 * dram_write_transactions",
                          "dram_write_throughput * seconds"}),
            values.first({"dram__bytes.sum", "dram__bytes.sum.per_second * seconds"})};
}

void findRoofline(const Values& values, const KernelEvidence& evidence, KernelFacts& facts) {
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

std::vector<Stall> stallsOf(const Values& values, const KernelEvidence& evidence) {
    const MetricCatalogue& catalogue = MetricCatalogue::instance();
    std::vector<Stall> stalls;
    const auto add = [&](const StallReason& reason, const std::string& metric) {
        if (const MaybeReal amount = values.first({metric})) {
            stalls.push_back({{reason.title, *amount, metric}, reason.fix});
        }
    };
    for (const StallReason& reason : catalogue.stallReasons()) {
        add(reason, fmt::format("smsp__average_warps_issue_stalled_{}_per_issue_active.ratio", reason.key));
    }
    // A share needs the whole, and one or two reasons are not that.
    constexpr std::size_t kFewestOfAWhole = 8;
    if (stalls.size() < kFewestOfAWhole) {
        stalls.clear();
        for (const auto& [key, samples] : evidence.stallSamples) {
            const StallReason reason = catalogue.stallReason(key);
            stalls.push_back(
                {{reason.title, static_cast<double>(samples), "smsp__pcsamp_warps_issue_stalled_" + key}, reason.fix});
        }
    }
    double whole = 0;
    for (const Stall& stall : stalls) {
        whole += stall.percent;
    }
    for (Stall& stall : stalls) {
        stall.percent = whole > 0 ? stall.percent * 100 / whole : 0;
    }
    if (stalls.empty()) {
        for (const auto& [metric, key] : {std::pair("stall_memory_dependency", "long_scoreboard"),
                                          {"stall_exec_dependency", "wait"},
                                          {"stall_sync", "barrier"},
                                          {"stall_memory_throttle", "lg_throttle"},
                                          {"stall_pipe_busy", "math_pipe_throttle"},
                                          {"stall_texture", "tex_throttle"},
                                          {"stall_inst_fetch", "no_instruction"},
                                          {"stall_constant_memory_dependency", "imc_miss"},
                                          {"stall_not_selected", "not_selected"},
                                          {"stall_sleeping", "sleeping"},
                                          {"stall_other", "misc"}}) {
            add(catalogue.stallReason(key), metric);
        }
    }
    std::erase_if(stalls, [](const Stall& stall) { return !(stall.percent > 0); });
    std::ranges::stable_sort(stalls, std::greater(), &Stall::percent);
    return stalls;
}

} // namespace

RoofPlace placeOn(const Roofline& roofline, const Roofline::Precision& precision) {
    RoofPlace place{precision.flopsPerS / roofline.bytesPerS};
    if (precision.peakFlopsPerS > 0 && roofline.peakBytesPerS > 0) {
        place.ridgeFlopsPerByte = *precision.peakFlopsPerS / *roofline.peakBytesPerS;
        place.shareOfRoof =
            std::max(precision.flopsPerS / *precision.peakFlopsPerS, roofline.bytesPerS / *roofline.peakBytesPerS);
    }
    return place;
}

KernelFacts factsOf(const KernelEvidence& evidence) {
    const Values values(evidence);
    KernelFacts facts{fitOf(evidence.launch, evidence.gpu), evidence.launch.localBytesPerThread,
                      !evidence.readings.empty()};
    facts.theoreticalOccupancyPercent = facts.fit.occupancy ? facts.fit.occupancy->share * 100
                                                            : values.first({"sm__maximum_warps_per_active_cycle_pct"});
    facts.stalls = stallsOf(values, evidence);
    if (!facts.hasCounters) {
        return facts;
    }
    facts.traffic = trafficOf(values);
    findBusyUnits(values, facts);
    findCoalescing(values, facts);
    findRoofline(values, evidence, facts);
    facts.achievedOccupancyPercent = values.first({"sm__warps_active@a", "100 * achieved_occupancy"});
    facts.activeThreads =
        values.first({"smsp__thread_inst_executed_per_inst_executed.ratio", "warp_execution_efficiency * 32 / 100"});
    facts.conflictPercent = conflictPercentOf(values);
    const MaybeReal local = facts.traffic.localBytes;
    facts.localPercent = local > 0 && facts.globalSectors ? 100 * *local / (*local + *facts.globalSectors * 32)
                                                          : values.first({"local_memory_overhead"});
    return facts;
}

} // namespace wg
