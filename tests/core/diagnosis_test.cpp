#include "core/analysis/kernel/diagnosis.h"
#include "core/analysis/kernel/fault_places.h"
#include "core/model/kernel_names.h"
#include "core/model/metric_catalogue.h"
#include "core/run/counters/permission.h"
#include "tests/support/harness.h"

namespace wg::test {
namespace {

using testing::Not;

const std::string kCompute = "sm__throughput.avg.pct_of_peak_sustained_elapsed";
const std::string kMemory = "gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed";
const GpuModel kAmpere{"", 8, 6, 56};

Launch launchOf(std::int64_t blocks, std::int64_t threads, std::int64_t registers = 24, std::int64_t sharedBytes = 0) {
    return {blocks, 1, 1, threads, 1, 1, registers, sharedBytes, 0};
}

KernelFacts factsWith(const std::vector<Reading>& readings, const Launch& launch = launchOf(100'000, 256),
                      const GpuModel& gpu = kAmpere) {
    return factsOf({.launch = launch, .gpu = gpu, .readings = readings});
}

std::string rulesOf(const KernelFacts& facts) {
    std::string rules;
    for (const Advice& advice : adviceOn(facts)) {
        rules += (rules.empty() ? "" : ";") + advice.rule;
    }
    return rules;
}

TEST(Diagnosis, TheVerdictFollowsTheBusierSide) {
    const auto boundAt = [](MaybeReal compute, MaybeReal memory) {
        return verdictOn(factsWith({{kCompute, compute}, {kMemory, memory}})).bound;
    };
    EXPECT_EQ(boundAt(85, 2), Bound::Compute);
    EXPECT_EQ(boundAt(31, 61), Bound::Memory);
    EXPECT_EQ(boundAt(59, 59), Bound::Latency);
    EXPECT_EQ(boundAt(82, 88), Bound::Balanced);
    EXPECT_EQ(boundAt(97, {}), Bound::Compute);
    EXPECT_EQ(boundAt(30, {}), Bound::Unknown);
}

TEST(Diagnosis, EachLaunchRuleFiresAndHasANearMiss) {
    const auto rules = [](const Launch& launch) { return rulesOf(factsWith({}, launch)); };
    EXPECT_EQ(rules(launchOf(55, 256)), "small_grid");
    EXPECT_EQ(rules(launchOf(56, 256)), "");
    EXPECT_EQ(rules(launchOf(337, 256)), "tail_wave");
    EXPECT_EQ(rules(launchOf(600, 256)), "");
    EXPECT_EQ(rules(launchOf(100'000, 100)), "wasted_lanes");
    EXPECT_EQ(rules(launchOf(100'000, 250)), "");
    EXPECT_EQ(rules(launchOf(100'000, 256, 65)), "low_occupancy");
    EXPECT_EQ(rules(launchOf(100'000, 256, 64)), "");
    Launch spilling = launchOf(100'000, 256);
    spilling.localBytesPerThread = 48;
    EXPECT_EQ(rules(spilling), "local_memory");

    const Advice advice = adviceOn(factsWith({}, launchOf(100'000, 256, 24, 40'000))).at(0);
    EXPECT_THAT(advice.title, HasSubstr("shared memory"));
    EXPECT_THAT(advice.change, HasSubstr("At most 32.25 KiB of shared memory per block would give 50%"));
    EXPECT_EQ(rulesOf(factsWith({{kMemory, 90}}, launchOf(100'000, 256, 65))), "");
}

TEST(Diagnosis, EachCounterRuleFiresAndHasANearMiss) {
    const auto expect = [](const std::string& rule, const std::string& metric, double firing, double missing,
                           std::vector<Reading> others = {}) {
        others.push_back({metric, firing});
        EXPECT_EQ(rulesOf(factsWith(others)), rule);
        others.back().value = missing;
        EXPECT_EQ(rulesOf(factsWith(others)), "") << metric;
    };
    expect("uncoalesced_access", "gld_efficiency", 74, 76);
    expect("uncoalesced_access", "gst_efficiency", 12.5, 0);
    expect("uncoalesced_access", "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum", 24e3, 16e3,
           {{"l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum", 1e3}});
    expect("bank_conflicts", "memory_l1_wavefronts_shared", 130, 120, {{"memory_l1_wavefronts_shared_ideal", 100}});
    expect("bank_conflicts", "shared_efficiency", 50, 100, {{"shared_load_transactions_per_request", 2}});
    expect("divergence", "warp_execution_efficiency", 70, 80);
    expect("local_memory", "local_memory_overhead", 21, 19);
    expect("fp64", "sm__pipe_fp64_cycles_active.avg.pct_of_peak_sustained_active", 86, 32);
    expect("unreached_occupancy", "achieved_occupancy", 0.5, 0.7);
    expect("main_stall", "stall_sync", 45, 25);
    // Neither a GPU that is made for FP64, nor lanes that never had a thread, are the code's fault.
    EXPECT_EQ(
        rulesOf(factsWith({{"double_precision_fu_utilization", 9, "level"}}, launchOf(100'000, 256), {"", 9, 0, 132})),
        "");
    EXPECT_THAT(rulesOf(factsWith({{"warp_execution_efficiency", 50}}, launchOf(100'000, 16))),
                Not(HasSubstr("divergence")));
}

TEST(Diagnosis, AnUnknownArchitectureSaysSo) {
    const LaunchFit fit = fitOf(launchOf(10, 256), {"", 14, 2, 200});
    EXPECT_FALSE(fit.occupancy);
    EXPECT_THAT(fit.obstacle, HasSubstr("14.2 is an unknown architecture"));
}

TEST(Diagnosis, TheRooflineFallsBackOnRatedPeaks) {
    const KernelFacts facts =
        factsOf({.gpu = kAmpere,
                 .device = {.memoryBandwidthBytesPerS = 600'000'000'000, .clockKhz = 1'000'000},
                 .durationNs = 1e6,
                 .readings = {{"flop_count_sp", 4e9}, {"dram_read_bytes", 1e8}, {"dram_write_bytes", 1e8}}});
    ASSERT_TRUE(facts.roofline && facts.roofline->hasRatedPeaks);
    EXPECT_DOUBLE_EQ(facts.roofline->levels.at(0).bytesPerS, 2e11);
    EXPECT_DOUBLE_EQ(facts.roofline->precisions.at(0).flopsPerS, 4e12);
    EXPECT_EQ(facts.roofline->precisions.at(0).peakFlopsPerS, 56 * 128 * 2e9);
}

const std::vector<Reading> kOneGigahertz{{"sm__cycles_elapsed.avg.per_second", 1e9},
                                         {"dram__bytes.sum.per_second", 1e11},
                                         {"dram__bytes.sum.peak_sustained", 1000},
                                         {"dram__cycles_elapsed.avg.per_second", 1e9}};

Roofline rooflineWith(std::vector<Reading> readings, const std::vector<Instruction>& code = {}) {
    readings.insert(readings.end(), kOneGigahertz.begin(), kOneGigahertz.end());
    return factsOf({.gpu = kAmpere,
                    .durationNs = 1e6,
                    .readings = readings,
                    .codeCounts = hotCodeOf({code}).all.counts,
                    .mix = mixOf(code)})
        .roofline.value_or(Roofline());
}

TEST(Roofline, TensorWorkIsCountedOnceAgainstThePeakOfItsInstruction) {
    const std::string path = "sm__ops_path_tensor_";
    const Roofline roofline = rooflineWith({{path + "src_fp16.sum", 2e11},
                                            {path + "src_fp16.sum.peak_sustained", 8e5},
                                            {path + "op_hgmma_src_fp16_sparsity_off.sum.per_cycle_elapsed", 2e5},
                                            {path + "op_hgmma_src_fp16_sparsity_off.sum.peak_sustained", 4e5},
                                            {path + "op_hmma_src_fp16_dst_fp32_sparsity_off.sum", 0},
                                            {path + "src_fp16_bf16_tf32_dst_fp32.sum", 2e11},
                                            {"lts__lts2xbar_cycles_active.sum.per_second", 8e10},
                                            {"lts__lts2xbar_cycles_active.sum.peak_sustained", 100},
                                            {"lts__cycles_elapsed.avg.per_second", 1e9}});
    ASSERT_EQ(roofline.precisions.size(), 1);
    EXPECT_EQ(roofline.precisions[0].peakFlopsPerS, 4e14);
    EXPECT_EQ(describePlace(roofline, roofline.precisions[0]),
              "Tensor FP16: 200 TFLOP/s at 2,000 FLOP/B of DRAM, 80.0% of the L2 roof.");
}

TEST(Roofline, WithoutTheirCountersTensorInstructionsGiveTheirShapes) {
    const auto precisionOf = [](const std::string& sass) {
        // Counted over two launches.
        const Roofline::Precision precision =
            rooflineWith(
                {{"inst_executed", 500}, {"sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_elapsed", 25}},
                {{.sass = sass, .counts = {.executed = 1000}}})
                .precisions.at(0);
        EXPECT_EQ(precision.peakFlopsPerS, 4 * precision.flopsPerS);
        return fmt::format("{} {:.0f}", precision.name, precision.flopsPerS / 1000 / 500);
    };
    EXPECT_EQ(precisionOf("HMMA.16816.F32.BF16 R4, R8, R12, R4"), "Tensor BF16 4096");
    EXPECT_EQ(precisionOf("@P0 IMMA.8816.S8.S8 R4, R8.ROW, R12.COL, R4"), "Tensor INT8 2048");
    EXPECT_EQ(precisionOf("HGMMA.64x128x16.F32 R24, gdesc[UR4], R24"), "Tensor FP16 65536");
}

TEST(Roofline, HalfPrecisionComesInPairsAndALoadedConstantIsNone) {
    const std::string op = "smsp__sass_thread_inst_executed_op_";
    const std::vector<Reading> readings{
        {op + "hadd_pred_on.sum", 1e6}, {op + "hmul_pred_on.sum", 0}, {op + "hfma_pred_on.sum", 1e6}};
    EXPECT_DOUBLE_EQ(rooflineWith(readings).precisions.at(0).flopsPerS, 6e9);
    EXPECT_THAT(rooflineWith(readings, {{.sass = "HFMA2.MMA R5, -RZ, RZ, 0, 2.38e-07"}}).precisions,
                testing::IsEmpty());
}

TEST(Gain, EndsAtTheNextBusiestUnit) {
    const auto gainWith = [](double dramPercent, double neededBytes) {
        return adviceOn(factsWith({{kCompute, 10},
                                   {"l1tex__throughput.avg.pct_of_peak_sustained_active", 90},
                                   {"gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed", dramPercent},
                                   {"dram__bytes.sum", 3.2e6},
                                   {"memory_l2_theoretical_sectors_global", neededBytes / 4},
                                   {"memory_l2_theoretical_sectors_global_ideal", neededBytes / 32}}))
            .at(0)
            .gain.value_or(Gain())
            .share;
    };
    EXPECT_DOUBLE_EQ(gainWith(5, 3.2e6), 0.875);
    EXPECT_DOUBLE_EQ(gainWith(45, 3.2e6), 0.5);
    EXPECT_DOUBLE_EQ(gainWith(90, 3.2e6), 0);
    // Here half of what device memory moves is waste too.
    EXPECT_DOUBLE_EQ(gainWith(90, 1.6e6), 0.5);
}

TEST(FaultPlaces, TheCompilersRoutineIsBlamedOnTheLineThatCallsIt) {
    const auto at = [](std::int64_t line, const char* sass, std::int64_t executed) {
        return Instruction{.file = "k.cu", .line = line, .sass = sass, .counts = {.executed = executed}};
    };
    const HotCode hot = hotCodeOf({{at(2, "DADD R2, R2, R4", 10), at(3, "CALL.REL.NOINC 0x80", 10), at(4, "EXIT", 10),
                                    at(4, "DFMA R2, R2, R4, R6", 90), at(4, "RET.REL.NODEC R4 0x0", 10)}});
    const std::vector<FaultPlace> places = placesOf({.waste = Waste::Fp64}, {}, hot);
    ASSERT_EQ(places.size(), 1);
    EXPECT_EQ(describePlace(places[0]), "k.cu:3: 90% of it is here.");
}

TEST(FaultPlaces, ALineOfTheUsersComesBeforeTheToolkits) {
    const auto spilling = [](const char* file, std::int64_t executed) {
        return Instruction{.file = file, .line = 1, .sass = "LDL R0, [R1]", .counts = {.executed = executed}};
    };
    const auto firstPlaceWith = [&](std::int64_t own) {
        const HotCode hot = hotCodeOf({{spilling("/cuda/include/crt/sm_70_rt.hpp", 100), spilling("k.cu", own)}});
        return placesOf({.waste = Waste::LocalTraffic}, {}, hot).at(0).title();
    };
    EXPECT_EQ(firstPlaceWith(10), "k.cu:1");
    EXPECT_EQ(firstPlaceWith(1), "sm_70_rt.hpp:1");
}

TEST(Catalogue, EveryMetricHasAMeaningAndAFormulaOrAReason) {
    const MetricCatalogue& catalogue = MetricCatalogue::instance();
    for (const MetricInfo& metric : catalogue.metrics()) {
        EXPECT_TRUE(!metric.meaning.empty() && (!metric.isNvprof || !metric.formulas.empty() || !metric.note.empty()))
            << metric.name;
    }
    EXPECT_EQ(catalogue.meaningOf("lts__t_sectors_op_red.sum.per_second"),
              "L2 cache: sectors reductions; summed over all units, a second");
    EXPECT_EQ(evaluate("2 * (a - 1) / 4 + b", [](std::string_view name) { return name == "a" ? 7.0 : 0.5; }), 3.5);
    EXPECT_EQ(evaluate("a / a", [](std::string_view) { return 0.0; }), std::nullopt);
}

TEST(KernelNames, AreMatchedAcrossProfilersButNeverGuessed) {
    const std::vector<std::string_view> timeline{"void ns::gemm<32u, true>(float const*)",
                                                 "void ns::gemm<64u, true>(float const*)",
                                                 "(anonymous namespace)::scan(int const*)",
                                                 "fill(int*)",
                                                 "fill(float*)",
                                                 "void relu<float>(float*)",
                                                 "add(int)"};
    const std::vector<std::string_view> counters{"void gemm<(unsigned int)64, 1>(const float *)",
                                                 "unnamed>::scan(const int *)",
                                                 "fill",
                                                 "void relu<double>(double *)",
                                                 "add",
                                                 "gemm2"};
    EXPECT_THAT(matchKernelNames(counters, timeline),
                testing::ElementsAre(1, 2, std::nullopt, std::nullopt, 6, std::nullopt));
}

TEST(Permission, TheAdviceSuitsTheMachine) {
    const auto adviceWith = [](const fs::path& file, const std::string& text) {
        fs::create_directories(file.parent_path());
        writeFile(file, text);
        return permissionAdvice("sudo /w", ".");
    };
    EXPECT_THAT(adviceWith("./usr/bin/dracut", ""),
                HasSubstr("nvidia-profiling.conf, rebuild the initramfs (sudo dracut"));
    EXPECT_THAT(adviceWith("etc/modprobe.d/a.conf", "# options nvidia NVreg_RestrictProfilingToAdminUsers=0"),
                Not(HasSubstr("in force")));
    EXPECT_THAT(adviceWith("etc/modprobe.d/a.conf", "options nvidia NVreg_RestrictProfilingToAdminUsers=0"),
                HasSubstr("not in force yet"));
    EXPECT_THAT(adviceWith("./.dockerenv", ""), HasSubstr("--cap-add=SYS_ADMIN"));
    EXPECT_THAT(adviceWith("proc/sys/kernel/osrelease", "5.15-microsoft-standard-WSL2"), HasSubstr("Control Panel"));
}

} // namespace
} // namespace wg::test
