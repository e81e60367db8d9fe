#include "core/analysis/bottlenecks/analysis_store.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/import/import_cache.h"

#include <numeric>

namespace wg::bottlenecks {
namespace {

/// Raise it whenever an analysis would come out differently.
constexpr std::int64_t kAnalysisVersion = 14;

std::string derivedName() {
    return fmt::format("analysis-{}", kAnalysisVersion);
}

/// Lists every field once, for both writing and reading.
template <typename Codec, typename Whole>
void transfer(Codec& codec, Whole& analysis, std::size_t nameCount) {
    const auto times = [&](auto& list) {
        codec.list(list, [&](auto& each) {
            codec.name(each.name);
            codec.time(each.ns);
            codec.time(each.focusNs);
        });
    };
    const auto spans = [&](auto& list) { codec.list(list, [&](auto& span) { codec.span(span); }); };
    const auto breakdown = [&](auto& parts) { std::ranges::for_each(parts, [&](auto& ns) { codec.time(ns); }); };
    codec.time(analysis.wallNs);
    codec.time(analysis.replayedWallNs);
    auto& focus = analysis.focus;
    codec.choice(focus.kind, 4);
    codec.span(focus.span);
    for (auto* ns : {&focus.ns, &focus.beforeNs, &focus.afterNs, &focus.profilerOutsideNs}) {
        codec.time(*ns);
    }
    codec.choice(focus.followsStartUp, 2);
    codec.choice(focus.hasWorkAfter, 2);
    codec.choice(focus.endsInTeardown, 2);
    breakdown(focus.breakdown);
    breakdown(analysis.breakdown);
    times(analysis.hostCode);
    codec.list(analysis.devices, [&](auto& device) {
        codec.track(device.track);
        breakdown(device.breakdown);
        breakdown(device.focusBreakdown);
        codec.list(device.gaps, [&](auto& gap) {
            codec.span(gap.span);
            codec.choice(gap.cause, kCauseCount);
            codec.name(gap.name);
            codec.time(gap.idleNs);
            codec.choice(gap.isSeveral, 2);
        });
    });
    times(analysis.criticalPath.byName);
    codec.time(analysis.criticalPath.delaysNs);
    codec.list(analysis.criticalPath.highlights, [&](auto& highlight) {
        codec.track(highlight.track);
        spans(highlight.spans);
    });
    codec.list(analysis.findings, [&](auto& finding) {
        for (auto* text : {&finding.rule, &finding.title, &finding.evidence, &finding.change, &finding.remedy,
                           &finding.place.function, &finding.place.file, &finding.place.module}) {
            codec.text(*text);
        }
        for (auto* ns : {&finding.saving.ns, &finding.saving.lowNs, &finding.saving.highNs, &finding.place.line}) {
            codec.time(*ns);
        }
        codec.name(finding.name);
        codec.process(finding.process);
        spans(finding.spans);
    });
    auto& iterations = analysis.iterations;
    codec.text(iterations.source);
    for (auto* number : {&iterations.count, &iterations.warmUps, &iterations.outliers, &iterations.medianNs}) {
        codec.time(*number);
    }
    codec.span(iterations.span);
    codec.span(iterations.steady);
    codec.choice(iterations.isOfKernels, 2);
    codec.list(iterations.listed, [&](auto& iteration) {
        codec.time(iteration.number);
        codec.span(iteration.span);
        codec.choice(iteration.kind, 3);
    });
    codec.list(analysis.series, [&](auto& name) { codec.choice(name, nameCount); });
    codec.text(analysis.inferred);
}

struct Writer {
    ByteWriter out;
    std::int64_t lastStartNs = 0;

    void time(std::int64_t ns) { out.put(static_cast<std::uint64_t>(ns)); }
    void span(TimeSpan each) {
        out.put(zigzag(each.startNs - std::exchange(lastStartNs, each.startNs)));
        time(each.durationNs());
    }
    void choice(auto value, std::size_t /*count*/) { out.put(static_cast<std::uint64_t>(value)); }
    void name(std::optional<NameId> id) { out.put(id ? indexOf(*id) + 1 : 0); }
    void process(std::optional<ProcessId> id) { out.put(id ? indexOf(*id) + 1 : 0); }
    void track(std::optional<TrackId> id) { out.put(indexOf(*id)); }
    void text(const std::string& bytes) { out.putText(bytes); }
    void list(const auto& items, auto write) {
        out.put(items.size());
        std::ranges::for_each(items, write);
    }
};

struct Reader {
    VarintReader in;
    const Catalog& catalog;
    std::int64_t lastStartNs = 0;

    void time(std::int64_t& ns) { ns = static_cast<std::int64_t>(in.nextBelow(kMaxSessionNs)); }
    void span(TimeSpan& each) {
        const std::uint64_t start =
            static_cast<std::uint64_t>(lastStartNs) + static_cast<std::uint64_t>(unzigzag(in.next()));
        if (start >= kMaxSessionNs) {
            throwDamagedIndex();
        }
        lastStartNs = static_cast<std::int64_t>(start);
        each = {lastStartNs, static_cast<std::int64_t>(start + in.nextBelow(kMaxSessionNs - start))};
    }
    template <typename Choice>
    void choice(Choice& value, std::size_t count) {
        value = static_cast<Choice>(in.nextBelow(count));
    }
    void name(std::optional<NameId>& id) {
        const std::uint64_t number = in.nextBelow(catalog.names.size() + 1);
        id = number > 0 ? std::optional(static_cast<NameId>(number - 1)) : std::nullopt;
    }
    void process(std::optional<ProcessId>& id) {
        const std::uint64_t number = in.nextBelow(catalog.processes.size() + 1);
        id = number > 0 ? std::optional(static_cast<ProcessId>(number - 1)) : std::nullopt;
    }
    void track(auto& id) { id = static_cast<TrackId>(in.nextBelow(catalog.tracks.size())); }
    void text(std::string& bytes) { bytes = validUtf8(in.nextText()); }
    void list(auto& items, auto read) {
        for (std::uint64_t count = in.next(); count > 0; --count) {
            items.push_back({});
            read(items.back());
        }
    }
};

} // namespace

void keepAnalysis(const Session& session, const Analysis& analysis) {
    Writer writer;
    transfer(writer, analysis, session.catalog.names.size());
    ImportCache::ofUser().keepDerived(session, derivedName(), writer.out.bytes());
}

std::optional<Analysis> keptAnalysis(const Session& session) try {
    const auto encoded = ImportCache::ofUser().findDerived(session, derivedName());
    if (!encoded) {
        return std::nullopt;
    }
    Analysis analysis;
    Reader codec{VarintReader(*encoded), session.catalog};
    transfer(codec, analysis, session.catalog.names.size());
    const bool addsUp = std::accumulate(analysis.breakdown.begin(), analysis.breakdown.end(), std::int64_t{0},
                                        saturatingAdd) == analysis.wallNs;
    return addsUp && analysis.wallNs <= session.index.wallNs ? std::optional(std::move(analysis)) : std::nullopt;
} catch (const Error&) {
    return std::nullopt;
}

} // namespace wg::bottlenecks
