#include "core/analysis/operators/work_profile.h"

#include "core/analysis/operators/gpu_peaks.h"
#include "core/analysis/summary/usual_duration.h"
#include "core/model/cuda_terms.h"

#include <set>

namespace wg::operators {
namespace {

void addIfKnown(std::optional<double>& sum, std::optional<double> value) {
    if (value) {
        sum = sum.value_or(0) + *value;
    }
}

/// How much of some work lies in some stretches, from 0 to 1.
double shareWithin(const SpanSet& spans, TimeSpan work) {
    return work.durationNs() > 0 ? shareOf(spans.overlapNs(work), work.durationNs())
                                 : static_cast<double>(spans.touch(work));
}

class ProfileBuilder final : public WalkVisitor {
public:
    ProfileBuilder(WorkProfile& profile, const Part& part)
        : m_profile(profile), m_catalog(profile.session.catalog), m_scope(part.scope),
          m_isInRange(m_catalog, profile.contexts, part.range),
          m_loop(m_scope.iterations.spans.empty() ? m_scope.gpu : SpanSet()) {
        const PagedArray<TimeSpan>& spans = m_scope.iterations.spans;
        if (spans.empty()) {
            return;
        }
        const UsualDuration usual = UsualDuration::of(spans | std::views::transform(&TimeSpan::durationNs));
        for (const TimeSpan iteration : spans) {
            if (m_steadyIterations > 0 || !usual.isWarmUp(iteration.durationNs())) {
                m_loop.add(iteration);
                ++m_steadyIterations;
            }
        }
    }

    void enter(const IndexEntry& event, const Entered& entered) override {
        if (m_scope.spansFor(event.kind).touch(event.span) && m_isInRange(entered.context)) {
            HostCell& cell = cellOf(entered.context);
            ++cell.calls.at(indexOf(entered.sort));
            cell.backwardCalls += entered.isBackwardNode ? 1 : 0;
        }
    }
    void spend(TrackId /*track*/, TimeSpan span, ContextId context) override {
        if (m_isInRange(context)) {
            HostCell& cell = cellOf(context);
            cell.ns = saturatingAdd(cell.ns, m_scope.host.overlapNs(span));
        }
    }
    void beginWork(ContextId itsContext) override { ++m_callsAtWork[itsContext]; }

    void work(const IndexEntry& work, const LaunchSite& site) override {
        const auto [found, isNew] =
            m_cellNumbers.try_emplace({site.context, work.name, work.track, site.owner}, m_profile.work.size());
        if (isNew) {
            const Label* launcher = m_profile.contexts.innermost(m_profile.contexts[site.context][Sort::Operator]);
            m_profile.work.push_back({.context = site.context,
                                      .name = work.name,
                                      .track = work.track,
                                      .workClass = classOfWork(m_catalog.name(work.name).meaning, launcher),
                                      .owner = site.owner});
            m_wholes.emplace_back();
        }
        Whole& whole = m_wholes[found->second];
        whole.ns += static_cast<double>(work.span.durationNs());
        ++whole.launches;
        if (m_scope.gpu.touch(work.span) && m_isInRange(site.context)) {
            WorkCell& cell = m_profile.work[found->second];
            cell.ns = saturatingAdd(cell.ns, m_scope.gpu.overlapNs(work.span));
            ++cell.launches;
            whole.launchesInPart += shareWithin(m_scope.gpu, work.span);
            whole.launchesInLoop += shareWithin(m_loop, work.span);
        }
    }

    void finish() {
        m_profile.host.resize(m_profile.contexts.size());
        std::map<ContextId, std::vector<std::size_t>> cellsByOwner;
        for (std::size_t number = 0; const WorkCell& cell : m_profile.work) {
            if (cell.owner) {
                cellsByOwner[*cell.owner].push_back(number);
            }
            ++number;
        }
        for (const auto& [owner, cells] : cellsByOwner) {
            shareCost(owner, cells);
        }
        for (WorkCell& cell : m_profile.work) {
            cell.arithmetic.matrixNs = isMatrixWork(cell.workClass) ? static_cast<double>(cell.ns) : 0;
            cell.arithmetic.uncountedMatrixNs = cell.owner ? 0 : cell.arithmetic.matrixNs;
        }
        addCostsOnHost();
        sumUpLoop();
        std::erase_if(m_profile.work, [](const WorkCell& cell) { return cell.launches == 0; });
    }

private:
    /// Of a cell over the whole run.
    struct Whole {
        double ns = 0;
        double launches = 0;
        double launchesInPart = 0;
        double launchesInLoop = 0;
    };

    HostCell& cellOf(ContextId context) {
        if (indexOf(context) >= m_profile.host.size()) {
            m_profile.host.resize(m_profile.contexts.size());
        }
        return m_profile.host[indexOf(context)];
    }

    const std::optional<GpuPeaks>& peaksOfTrack(TrackId id) {
        const auto [found, isNew] = m_peaks.try_emplace(id);
        if (isNew) {
            found->second = peaksOf(m_catalog.device(m_catalog.track(id).process, m_catalog.track(id).device));
        }
        return found->second;
    }

    /// Those that do the arithmetic, as against those that clear a buffer or change a layout for it.
    [[nodiscard]] std::vector<std::size_t> mainCellsOf(std::vector<std::size_t> cells) const {
        const auto rankOf = [&](std::size_t number) {
            const WorkClass work = m_profile.work[number].workClass;
            return static_cast<int>(isMatrixWork(work)) + static_cast<int>(work != WorkClass::Copy);
        };
        const int best = rankOf(std::ranges::max(cells, {}, rankOf));
        std::erase_if(cells, [&](std::size_t number) { return rankOf(number) < best; });
        return cells;
    }

    /// An operator's main kernels share its cost by their time.
    void shareCost(ContextId owner, const std::vector<std::size_t>& cells) {
        const Label* label = m_profile.contexts.innermost(m_profile.contexts[owner][Sort::Operator]);
        const OperatorCost cost = label->cost.value_or(OperatorCost());
        const auto calls = static_cast<double>(m_callsAtWork[owner]);
        const std::vector<std::size_t> main = mainCellsOf(cells);
        double mainNs = 0;
        bool usesTf32 = false;
        // The GPU's own memory is not what limits a copy over the bus.
        bool crossesBus = false;
        for (const std::size_t number : main) {
            mainNs += m_wholes[number].ns;
            const NameClass& meaning = m_catalog.name(m_profile.work[number].name).meaning;
            crossesBus = crossesBus || (meaning.direction && copyDirectionName(meaning.direction) != "DtoD");
            usesTf32 = usesTf32 || meaning.kernelUse == KernelUse::Tf32Product;
        }
        if (calls == 0 || mainNs == 0) {
            return;
        }
        for (const std::size_t number : cells) {
            const Whole& whole = m_wholes[number];
            const bool isMain = std::ranges::binary_search(main, number);
            const double ownCalls = isMain ? calls * whole.ns / mainNs * whole.launchesInPart / whole.launches : 0;
            WorkCell& cell = m_profile.work[number];
            Arithmetic& own = cell.arithmetic;
            own.gpuFlops = cost.flops * ownCalls;
            own.gpuBytes = cost.bytes.value_or(0) * ownCalls;
            if (isMain) {
                own.flops = own.gpuFlops;
                own.bytes = cost.bytes ? std::optional(own.gpuBytes) : std::nullopt;
            }
            if (const std::optional<GpuPeaks>& peaks = peaksOfTrack(cell.track); peaks && cost.bytes && !crossesBus) {
                // Not every kernel's name says that it uses TF32, but nothing else is faster than the FP32 units.
                const bool isTooFast = cost.flops * calls / mainNs * kNsPerS > peaks->fp32;
                judge(cell, peakFlopsPerS(*peaks, cost, usesTf32 || isTooFast), peaks->bytesPerS);
            }
        }
    }

    static void judge(WorkCell& cell, std::optional<double> flopsPerS, double bytesPerS) {
        if (!flopsPerS) {
            return;
        }
        Arithmetic& own = cell.arithmetic;
        cell.peakFlopsPerS = flopsPerS;
        own.judgedNs = static_cast<double>(cell.ns);
        own.leastComputeNs = own.gpuFlops / *flopsPerS * kNsPerS;
        own.leastNs = std::max(own.leastComputeNs, own.gpuBytes / bytesPerS * kNsPerS);
        if (own.leastNs > 0) {
            (own.leastComputeNs < own.leastNs ? own.memoryBoundNs : own.computeBoundNs) = own.judgedNs;
        }
    }

    /// Whether an operator further out already counts the work of the innermost.
    [[nodiscard]] bool isCountedFurtherOut(ChainId chain, const OperatorCost& own) const {
        const Contexts& contexts = m_profile.contexts;
        for (chain = contexts[chain].outer; chain != kEmptyChain; chain = contexts[chain].outer) {
            const std::optional<OperatorCost>& outer = contexts.innermost(chain)->cost;
            if (outer && (outer->isMatrixWork || !own.isMatrixWork)) {
                return true;
            }
        }
        return false;
    }

    void addCostsOnHost() {
        for (std::size_t number = 0; number < m_profile.host.size(); ++number) {
            HostCell& cell = m_profile.host[number];
            const auto id = static_cast<ContextId>(number);
            const ChainId chain = m_profile.contexts[id][Sort::Operator];
            const auto calls = static_cast<double>(cell.calls[indexOf(Sort::Operator)]);
            if (calls == 0 || m_callsAtWork.contains(id)) {
                continue;
            }
            if (const std::optional<OperatorCost>& cost = m_profile.contexts.innermost(chain)->cost;
                cost && !isCountedFurtherOut(chain, *cost)) {
                cell.arithmetic.flops = cost->flops * calls;
                cell.arithmetic.bytes = cost->bytes ? std::optional(*cost->bytes * calls) : std::nullopt;
            }
        }
    }

    void sumUpLoop() {
        // With more than this unknown, the share would be far too low.
        constexpr double kLeastJudged = 0.75;
        std::set<std::pair<ProcessId, MaybeInt>> devices;
        Arithmetic all;
        // A kernel of no known class may be a product too.
        double mayComputeNs = 0;
        for (std::size_t number = 0; const WorkCell& cell : m_profile.work) {
            const Whole& whole = m_wholes[number++];
            if (whole.launchesInLoop > 0) {
                const double share = whole.launchesInLoop / whole.launchesInPart;
                devices.insert({m_catalog.track(cell.track).process, m_catalog.track(cell.track).device});
                all.gpuFlops += cell.arithmetic.gpuFlops * share;
                all.leastComputeNs += cell.arithmetic.leastComputeNs * share;
                all.matrixNs += cell.arithmetic.matrixNs * share;
                all.uncountedMatrixNs += cell.arithmetic.uncountedMatrixNs * share;
                if (isMatrixWork(cell.workClass) || cell.workClass == WorkClass::Other) {
                    mayComputeNs += static_cast<double>(cell.ns) * share;
                    all.judgedNs += cell.arithmetic.judgedNs * share;
                }
            }
        }
        if (all.gpuFlops == 0 || m_loop.totalNs() == 0) {
            return;
        }
        const auto turns = static_cast<double>(std::max<std::int64_t>(m_steadyIterations, 1));
        const auto gpus = static_cast<double>(devices.size());
        const auto wallNs = static_cast<double>(m_loop.totalNs());
        m_profile.utilisation = {.iterations = m_steadyIterations,
                                 .wallNs = wallNs / turns,
                                 .flops = all.gpuFlops / gpus / turns,
                                 .lacksMatrixWork = all.lacksMatrixWork()};
        if (all.leastComputeNs > 0 && !all.lacksMatrixWork() && all.judgedNs >= mayComputeNs * kLeastJudged) {
            m_profile.utilisation->peakShare = all.leastComputeNs / gpus / wallNs;
        }
    }

    WorkProfile& m_profile;
    const Catalog& m_catalog;
    const Scope& m_scope;
    RangeTest m_isInRange;
    /// The iterations after the warm-up, or the whole part if there is no loop.
    SpanSet m_loop;
    std::int64_t m_steadyIterations = 0;
    std::map<std::tuple<ContextId, NameId, TrackId, std::optional<ContextId>>, std::size_t> m_cellNumbers;
    /// By the number of a work cell.
    std::vector<Whole> m_wholes;
    std::unordered_map<ContextId, std::int64_t> m_callsAtWork;
    std::map<TrackId, std::optional<GpuPeaks>> m_peaks;
};

} // namespace

/// A convolution is often run as a product, and many kernels' names say nothing.
WorkClass classOfWork(const NameClass& work, const Label* launcher) {
    const WorkClass asked = launcher != nullptr ? launcher->meaning.workClass : WorkClass::Other;
    const bool isPartOfIt = work.workClass == WorkClass::Other ||
                            (work.workClass == WorkClass::Gemm && isMatrixWork(asked)) ||
                            (asked == WorkClass::Normalisation &&
                             (work.workClass == WorkClass::Elementwise || work.workClass == WorkClass::Reduction));
    return asked != WorkClass::Other && isPartOfIt ? asked : work.workClass;
}

bool Arithmetic::lacksMatrixWork() const {
    // A trace that begins in mid-run has a few kernels whose operators it missed.
    constexpr double kMostUncounted = 0.05;
    return uncountedMatrixNs > matrixNs * kMostUncounted;
}

Arithmetic& Arithmetic::operator+=(const Arithmetic& other) {
    addIfKnown(flops, other.flops);
    addIfKnown(bytes, other.bytes);
    gpuFlops += other.gpuFlops;
    gpuBytes += other.gpuBytes;
    judgedNs += other.judgedNs;
    leastNs += other.leastNs;
    computeBoundNs += other.computeBoundNs;
    memoryBoundNs += other.memoryBoundNs;
    matrixNs += other.matrixNs;
    uncountedMatrixNs += other.uncountedMatrixNs;
    leastComputeNs += other.leastComputeNs;
    return *this;
}

WorkProfile profileWork(SessionReader& reader, const Part& part, const Progress& progress) {
    WorkProfile profile(reader.session());
    ProfileBuilder builder(profile, part);
    profile.replays = walkSession(reader, profile.contexts, builder, progress);
    builder.finish();
    return profile;
}

} // namespace wg::operators
