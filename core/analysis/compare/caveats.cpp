#include "core/analysis/compare/caveats.h"

#include "core/base/text.h"

#include <fmt/format.h>

#include <cmath>
#include <set>

namespace wg {
namespace {

constexpr auto kLossCodes =
    std::to_array<std::string_view>({"dropped", "untimed", "spool_unreadable", "cupti_error", "damaged_json"});
/// Launch counts that differ by less than this share are not worth a flag.
constexpr double kAlikeLaunches = 0.02;

using Names = std::set<std::string>;

void addRunCaveats(std::vector<Caveat>& caveats, const Session& session) {
    const SessionInfo& info = session.catalog.info;
    if (info.simulated) {
        caveats.push_back({"simulated", fmt::format("{}: no GPU ran it, and its times are made up.", session.title())});
    }
    if (!info.complete) {
        caveats.push_back(
            {"incomplete", fmt::format("{} is incomplete, so it may look faster than it is.", session.title()), true});
    } else if (info.exitStatus.value_or(0) != 0) {
        caveats.push_back({"failed_run",
                           fmt::format("{}: the program exited with status {}.", session.title(), *info.exitStatus),
                           true});
    }
    for (const Diagnostic& diagnostic : session.catalog.diagnostics) {
        if (std::ranges::count(kLossCodes, diagnostic.code) > 0) {
            caveats.push_back({"lost_records", fmt::format("{}: {}", session.title(), diagnostic.message)});
        }
    }
}

/// Only what is known counts.
template <typename Collect>
void flagDifference(std::vector<Caveat>& caveats, const Sides& sides, const std::string& code, std::string_view plural,
                    Collect collect) {
    Both<Names> values;
    for (const std::size_t side : {kBase, kNext}) {
        for (const RunProfile& run : sides.runs[side]) {
            collect(run, values[side]);
        }
        values[side].erase("");
    }
    if (!values[kBase].empty() && !values[kNext].empty() && values[kBase] != values[kNext]) {
        caveats.push_back({code, fmt::format("The {} differ: {} against {}.", plural, fmt::join(values[kBase], ", "),
                                             fmt::join(values[kNext], ", "))});
    }
}

void flagEquipment(std::vector<Caveat>& caveats, const Sides& sides) {
    const std::size_t before = caveats.size();
    flagDifference(caveats, sides, "different_gpus", "GPUs", [](const RunProfile& run, Names& names) {
        const auto add = [&names](const std::string& gpu) {
            if (!gpu.empty()) {
                names.insert(gpu.substr(gpu.starts_with("NVIDIA ") ? 7 : 0));
            }
        };
        for (const NameProfile& name : run.names) {
            add(name.gpu.name);
        }
        // On ROCm, kernels do not number their devices as the trace's list does.
        if (names.empty()) {
            for (const auto& [id, device] : run.session->catalog.devices) {
                add(device.name);
            }
        }
    });
    if (caveats.size() == before) {
        flagDifference(caveats, sides, "different_gpus", "GPUs", [](const RunProfile& run, Names& names) {
            for (const NameProfile& name : run.names) {
                if (name.gpu.computeMajor) {
                    names.insert(
                        fmt::format("capability {}.{}", *name.gpu.computeMajor, name.gpu.computeMinor.value_or(0)));
                }
            }
        });
    }
    const std::size_t beforeDrivers = caveats.size();
    flagDifference(caveats, sides, "different_drivers", "drivers",
                   [](const RunProfile& run, Names& names) { names.insert(run.session->catalog.info.driverVersion); });
    if (caveats.size() == beforeDrivers) {
        flagDifference(caveats, sides, "different_drivers", "drivers", [](const RunProfile& run, Names& names) {
            if (const MaybeInt version = run.session->catalog.info.driverCudaVersion) {
                names.insert(fmt::format("CUDA {}.{}", *version / 1000, *version % 1000 / 10));
            }
        });
    }
    flagDifference(caveats, sides, "different_profilers", "profilers, and so their overheads,",
                   [](const RunProfile& run, Names& names) {
                       for (const std::string& profiler : run.session->catalog.info.profilers()) {
                           names.insert(profiler == "nvvp" ? "nvprof" : profiler);
                       }
                   });
}

void flagAmountOfWork(std::vector<Caveat>& caveats, const Comparison& comparison) {
    const Sides& sides = *comparison.sides;
    if (sides.isPerIteration && sides.iterations[kBase] != sides.iterations[kNext]) {
        caveats.push_back(
            {"different_iterations",
             fmt::format(
                 "The sides ran {} and {} iterations of {}, with different launch counts, so all figures are per "
                 "iteration. In all they took {} and {}.",
                 formatCount(sides.iterations[kBase]), formatCount(sides.iterations[kNext]),
                 sides.runs[kBase].front().scope.iterations.describeSource(), formatDuration(sides.wholeWallNs[kBase]),
                 formatDuration(sides.wholeWallNs[kNext]))});
    }
    Both<double> launches{};
    for (const ChangeRow& row : comparison.rows) {
        for (const std::size_t side : {kBase, kNext}) {
            launches[side] += row.shown().kind == EventKind::Kernel ? row.calls[side] : 0;
        }
    }
    if (std::abs(launches[kNext] - launches[kBase]) > kAlikeLaunches * launches[kBase] && launches[kBase] > 0 &&
        launches[kNext] > 0) {
        caveats.push_back(
            {"different_launch_counts",
             fmt::format("The launch counts differ: {} kernels{} against {}. Check that both sides did the same work.",
                         formatCount(std::llround(launches[kBase])), sides.isPerIteration ? " an iteration" : "",
                         formatCount(std::llround(launches[kNext])))});
    }
}

} // namespace

std::vector<Caveat> caveatsOf(const Comparison& comparison) {
    std::vector<Caveat> caveats;
    std::set<std::filesystem::path> seen;
    for (const std::vector<RunProfile>& side : comparison.sides->runs) {
        for (const RunProfile& run : side) {
            if (seen.insert(run.session->sourcePath).second) {
                addRunCaveats(caveats, *run.session);
            }
        }
    }
    flagEquipment(caveats, *comparison.sides);
    flagAmountOfWork(caveats, comparison);
    return caveats;
}

std::string obstacleTo(const Comparison& comparison, const std::string& by) {
    const auto hasAny = [&](const std::function<bool(EventKind)>& isOfKind) {
        return std::ranges::any_of(comparison.rows, [&](const ChangeRow& row) { return isOfKind(row.shown().kind); });
    };
    // Any two programs share copies and API calls, so it takes the best kind of evidence that there is.
    std::function<bool(EventKind)> counts = [](EventKind kind) {
        return kind == EventKind::Kernel || kind == EventKind::Graph;
    };
    std::string_view noun = "kernel";
    if (!hasAny(counts)) {
        noun = hasAny(isGpuWork) ? "GPU work" : "range";
        counts = hasAny(isGpuWork) ? isGpuWork : +[](EventKind kind) {
            return kind == EventKind::Range || kind == EventKind::Operator;
        };
    }
    for (const std::vector<RunProfile>& side : comparison.sides->runs) {
        for (const RunProfile& run : side) {
            if (std::ranges::none_of(run.names, counts, &NameProfile::kind)) {
                return fmt::format(
                    "{} has no {}{}.", run.session->title(), noun == "range" ? "GPU work and no range" : noun,
                    run.scope.gpu.totalNs() < run.session->index.wallNs ? " in the part that is compared" : "");
            }
        }
    }
    if (std::ranges::none_of(comparison.rows, [&](const ChangeRow& row) {
            return (counts(row.shown().kind) || (row.group() == SummaryGroup::Ranges && row.shown().full == by)) &&
                   row.sides[kBase] && row.sides[kNext];
        })) {
        return fmt::format("The sides have no {} in common.{}", noun,
                           noun == "kernel" ? " If kernels were renamed, pair them, or judge by a range." : "");
    }
    return {};
}

} // namespace wg
