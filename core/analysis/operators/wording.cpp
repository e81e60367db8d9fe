#include "core/analysis/operators/wording.h"

#include "core/analysis/host/wording.h"
#include "core/analysis/operators/fused_operators.h"
#include "core/analysis/operators/gpu_peaks.h"
#include "core/base/text.h"

#include <fmt/format.h>

#include <set>

namespace wg::operators {

std::string formatLarge(double value, std::string_view unit) {
    constexpr double kStep = 1000;
    std::string_view prefixes = " kMGTPE";
    for (; value >= kStep - 0.5 && prefixes.size() > 1; prefixes.remove_prefix(1)) {
        value /= kStep;
    }
    return fmt::format("{:.3g} {}{}", value, trimmed(prefixes.substr(0, 1)), unit);
}

std::string lineOf(const SourceFrame& place) {
    return place.file.empty() || place.line <= 0 ? place.file : fmt::format("{}:{}", place.file, place.line);
}

std::string_view keyOf(Bound bound) {
    return bound == Bound::Compute ? "compute" : "memory";
}

std::string titleOf(Level level, const std::optional<std::string>& text, const Name* name) {
    if (!text) {
        constexpr auto kNouns = std::to_array<std::string_view>(
            {"range", "module", "module", "operator", "shape", "Python function", "kernel", "kernel", "pass"});
        return fmt::format("(no {})", kNouns.at(indexOf(level)));
    }
    if (level == Level::Python) {
        return host::titleOf(pythonFrameOf(*text));
    }
    return level == Level::Kernel && name != nullptr ? name->brief : *text;
}

std::string titleOf(const TreeNode& node, const Catalog& catalog) {
    return titleOf(node.level, node.text, node.name ? &catalog.name(*node.name) : nullptr);
}

std::vector<std::string> fusedInto(const TreeNode& node, const Catalog& catalog) {
    const bool isFused = node.name && catalog.name(*node.name).meaning.torchUse == TorchUse::FusedKernel;
    return isFused ? fusedOperatorsOf(catalog.name(*node.name).full) : std::vector<std::string>();
}

std::string describeLimit(const TreeNode& node) {
    const Arithmetic& arithmetic = node.arithmetic;
    const std::optional<double> share = node.peakShare();
    if (!share) {
        const std::optional<double> rate = node.flopsPerS();
        return rate ? fmt::format("It does {}{}.", formatLarge(*rate, "FLOP/s"), node.gpuNs > 0 ? "" : " on the CPU")
                    : "";
    }
    const auto gpuS = static_cast<double>(node.gpuNs) / kNsPerS;
    const std::string least = formatDuration(static_cast<double>(node.gpuNs) * *share);
    if (node.bound() == Bound::Compute) {
        return fmt::format("Limited by arithmetic: it does {} at {}. At the GPU's peaks it would take {}, which is {} "
                           "of its time.",
                           formatLarge(arithmetic.gpuFlops, "FLOP"), formatLarge(arithmetic.gpuFlops / gpuS, "FLOP/s"),
                           least, formatShare(*share));
    }
    return fmt::format("Limited by memory: it reads and writes {} at {}, with {:.3g} FLOPs for each byte. At the GPU's "
                       "peaks it would take {}, which is {} of its time.",
                       formatLarge(arithmetic.gpuBytes, "B"), formatLarge(arithmetic.gpuBytes / gpuS, "B/s"),
                       arithmetic.gpuFlops / arithmetic.gpuBytes, least, formatShare(*share));
}

std::string describeUtilisation(const WorkProfile& profile) {
    if (!profile.utilisation) {
        return "";
    }
    const Utilisation& use = *profile.utilisation;
    if (use.lacksMatrixWork) {
        return "The total of FLOPs is unknown, since the trace does not tell the cost of some products, convolutions "
               "or attention.";
    }
    return fmt::format("{} for each GPU in {} {}, idle time included: {}{}.", formatLarge(use.flops, "FLOP"),
                       use.iterations > 0 ? "an average iteration of" : "all of", formatDuration(use.wallNs),
                       formatLarge(use.flops / use.wallNs * kNsPerS, "FLOP/s"),
                       use.peakShare ? fmt::format(", or {} of the peak", formatShare(*use.peakShare)) : "");
}

std::string describePeaks(const WorkProfile& profile) {
    const Catalog& catalog = profile.session.catalog;
    std::set<TrackId> tracks;
    for (const WorkCell& cell : profile.work) {
        if (cell.owner) {
            tracks.insert(cell.track);
        }
    }
    std::set<std::string> texts;
    for (const TrackId track : tracks) {
        const Device device = catalog.device(catalog.track(track).process, catalog.track(track).device);
        if (const std::optional<GpuPeaks> peaks = peaksOf(device)) {
            texts.insert(fmt::format("{}: {} in FP16, {} in FP32, {}.", peaks->model,
                                     formatLarge(peaks->tensorFp16.value_or(peaks->fp32), "FLOP/s"),
                                     formatLarge(peaks->fp32, "FLOP/s"), formatLarge(peaks->bytesPerS, "B/s")));
        } else {
            texts.insert(device.name.empty() ? "Unknown, since the trace does not name its GPU."
                                             : fmt::format("Unknown for {:.80}.", device.name));
        }
    }
    return fmt::format("{}", fmt::join(texts, " "));
}

std::string describeReplays(const WorkProfile& profile) {
    const auto [ns, attributedNs] = profile.replays;
    if (ns == 0) {
        return "";
    }
    if (attributedNs == 0) {
        return fmt::format("CUDA graphs replay {} of GPU work that counts only under their launches. To see its "
                           "operators, open a trace of the capture together with this one.",
                           formatDuration(ns));
    }
    return fmt::format("CUDA graphs replay {} of GPU work. {} of it is shown where it was captured.",
                       formatDuration(ns), attributedNs == ns ? "All" : formatShare(shareOf(attributedNs, ns)));
}

std::string describeMissing(const WorkTree& tree) {
    std::vector<std::string> texts;
    for (const Level level : tree.levels) {
        if (std::ranges::any_of(tree.nodes, [&](const TreeNode& node) { return node.level == level && node.text; })) {
            continue;
        }
        if (level == Level::Module || level == Level::Layer || level == Level::Python) {
            texts.push_back(fmt::format("No {} were traced here. Use 'record --pytorch', or torch.profiler's "
                                        "with_stack=True.",
                                        level == Level::Python ? "Python functions" : "modules"));
        } else if (level == Level::Shape) {
            texts.emplace_back("No shapes were traced here. Use 'record --pytorch', or torch.profiler's "
                               "record_shapes=True.");
        } else if (level == Level::Operator) {
            texts.emplace_back("No operators were traced here. For a PyTorch program, use 'record --pytorch'.");
        }
    }
    return texts.empty() ? "" : texts.front();
}

std::string titleOf(const MemoryPool& pool, const Catalog& catalog) {
    std::string place = pool.device ? fmt::format("GPU {}", *pool.device) : "Host";
    const Process& process = catalog.process(pool.process);
    if (std::ranges::count_if(catalog.processes, [](const Process& each) { return each.pid > 0; }) <= 1) {
        return place;
    }
    return process.rank ? fmt::format("{} of rank {}", place, *process.rank)
                        : fmt::format("{} of process {}", place, process.key);
}

std::string titleOf(const MemoryHolder& holder) {
    switch (holder.origin) {
    case MemoryHolder::Origin::BeforeTrace: return "(allocated before the trace began)";
    case MemoryHolder::Origin::NotRecorded:
        return holder.bytes > 0 ? "(allocated with no record)" : "(freed with no record)";
    case MemoryHolder::Origin::Traced: break;
    }
    return holder.name.empty() ? "(no operator)" : holder.name;
}

std::string describePeak(const MemoryPool& pool) {
    std::string text = fmt::format("{} ({}) {} at {} s.", formatBytes(pool.peak.allocatedBytes),
                                   formatLarge(static_cast<double>(pool.peak.allocatedBytes), "B"),
                                   pool.isPyTorchs ? "allocated" : "taken from CUDA", formatSeconds(pool.peak.ns));
    if (const MaybeInt reserved = pool.peak.reservedBytes) {
        text += fmt::format(" PyTorch had reserved {} then, of which {} was unused{}.", formatBytes(*reserved),
                            formatShare(1 - shareOf(pool.peak.allocatedBytes, *reserved)),
                            pool.mostReservedBytes > reserved
                                ? fmt::format("; at most it reserved {}", formatBytes(*pool.mostReservedBytes))
                                : "");
    }
    return text;
}

} // namespace wg::operators
