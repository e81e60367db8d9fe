#include "core/analysis/summary/problems.h"

#include "core/model/frame_origin.h"

#include <fmt/format.h>

#include <set>

namespace wg {
namespace {

constexpr std::int64_t kEventsLookedBack = 100'000;
constexpr std::size_t kMostSuspects = 5;

bool mayHaveOldCodes(const Catalog& catalog) {
    return std::ranges::any_of(catalog.info.profilers(),
                               [](const std::string& profiler) { return profiler == "nvprof" || profiler == "nvvp"; });
}

/// An error is the whole context's, so whatever ended before a wait that succeeded is innocent.
std::vector<StoredEvent> kernelsInFlight(SessionReader& reader, const StoredEvent& failure) {
    const Catalog& catalog = reader.session().catalog;
    const std::int64_t end = reader.order().positionOf({failure.span.endNs + 1, failure.span.endNs + 1}, {});
    std::int64_t healthyUntilNs = -1;
    std::map<NameId, IndexEntry> latest;
    for (std::int64_t position = end - 1; position >= std::max<std::int64_t>(end - kEventsLookedBack, 0); --position) {
        const IndexEntry entry = reader.order().at(position);
        if (catalog.track(entry.track).process != catalog.track(failure.track).process) {
            continue;
        }
        if (entry.kind == EventKind::Kernel) {
            latest.try_emplace(entry.name, entry);
        } else if (isApiCall(entry.kind) && entry.span.endNs > healthyUntilNs &&
                   entry.span.endNs <= failure.span.startNs && catalog.name(entry.name).meaning.waitsForGpu &&
                   reader.events().event(entry.id).value == 0) {
            healthyUntilNs = entry.span.endNs;
        }
    }
    std::vector<StoredEvent> kernels;
    for (const auto& entry : latest) {
        if (entry.second.span.endNs > healthyUntilNs) {
            kernels.push_back(reader.events().event(entry.second.id));
        }
    }
    std::ranges::sort(kernels, std::greater(), [](const Event& kernel) { return kernel.span.endNs; });
    kernels.resize(std::min(kernels.size(), kMostSuspects));
    return kernels;
}

std::string explain(const Catalog& catalog, const Problem& problem) {
    constexpr std::int64_t kWatchdog = 702;
    std::string text = "The call only reported it, and so does every later one.";
    for (const Diagnostic& diagnostic : catalog.diagnostics) {
        text += diagnostic.code == "unfinished_kernels" ? ' ' + diagnostic.message : "";
    }
    std::vector<std::string_view> names;
    names.reserve(problem.inFlight.size());
    for (const StoredEvent& kernel : problem.inFlight) {
        names.emplace_back(catalog.name(kernel.name).brief);
    }
    text += names.empty() ? "" : fmt::format(" In flight, latest first: {}.", fmt::join(names, ", "));
    return text + (problem.error.code == kWatchdog ? "" : " 'warpglass check' finds the line.");
}

std::optional<SourceFrame> placeOf(SessionReader& reader, const StoredEvent& call) {
    const std::optional<StackId> stack = reader.stacks().stackOf(call);
    const std::vector<SourceFrame> frames = stack ? reader.stacks().frames(*stack) : std::vector<SourceFrame>();
    const std::optional<std::size_t> depth = usersFrameOf(frames);
    return depth && frames[*depth].line > 0 ? std::optional(frames[*depth]) : std::nullopt;
}

/// NCCL asks for the attributes of each of its kernels, to learn which of them were built for this GPU.
class KernelProbes {
public:
    explicit KernelProbes(const Session& session) : m_session(session) {}

    /// Takes the failed calls in order. True for a probe, and for the call that clears its error.
    bool take(const StoredEvent& call) {
        constexpr std::int64_t kNoKernelImage = 209;
        const bool followsProbe = m_probingTracks.erase(call.track) > 0;
        // Where nothing ran, the missing code is the likely reason.
        if (call.value != kNoKernelImage || m_session.index.gpuBusyNs == 0) {
            return false;
        }
        const std::string_view name = m_session.catalog.name(call.name).full;
        if (name.starts_with("cudaFuncGetAttributes")) {
            m_probingTracks.insert(call.track);
            return true;
        }
        return followsProbe && name.starts_with("cudaGetLastError");
    }

private:
    const Session& m_session;
    std::set<TrackId> m_probingTracks;
};

} // namespace

bool hasReturnCodes(const Catalog& catalog) {
    return std::ranges::any_of(catalog.info.profilers(), [](const std::string& profiler) {
        return profiler != "pytorch" && profiler != "xla" && profiler != "onnxruntime" && profiler != "chrome";
    });
}

std::optional<CudaError> failureOf(const Catalog& catalog, const Event& event) {
    return isApiCall(event.kind) ? cudaErrorOf(event.kind, catalog.name(event.name).full, event.value.value_or(0),
                                               mayHaveOldCodes(catalog))
                                 : std::nullopt;
}

Problems findProblems(SessionReader& reader) {
    const Catalog& catalog = reader.session().catalog;
    Problems problems;
    // By call, code and process: the position of its group, or none if it is no failure.
    std::map<std::tuple<NameId, MaybeInt, ProcessId>, std::optional<std::size_t>> known;
    std::map<std::pair<std::int64_t, std::size_t>, std::size_t> groups;
    KernelProbes probes(reader.session());
    reader.events().forEachFailedCall([&](const StoredEvent& call) {
        if (probes.take(call)) {
            return;
        }
        const ProcessId process = catalog.track(call.track).process;
        const auto [found, isNew] = known.try_emplace({call.name, call.value, process});
        if (const std::optional<CudaError> error = isNew ? failureOf(catalog, call) : std::nullopt) {
            const std::size_t owner = error->isLate ? indexOf(process) : indexOf(call.name);
            found->second = groups.try_emplace({error->code, owner}, groups.size()).first->second;
            if (found->second == problems.groups.size()) {
                problems.groups.push_back({*error, call});
            }
        }
        if (found->second) {
            ++problems.groups[*found->second].calls;
            if (problems.calls.size() < Problems::kMostListedCalls) {
                problems.calls.push_back(call);
            }
        }
    });
    for (Problem& problem : problems.groups) {
        problem.place = placeOf(reader, problem.first);
        if (problem.error.isLate) {
            problem.inFlight = kernelsInFlight(reader, problem.first);
            problem.explanation = explain(catalog, problem);
        }
    }
    std::ranges::stable_partition(problems.groups, [](const Problem& problem) { return problem.error.isLate; });
    return problems;
}

} // namespace wg
