#include "ui/panels/properties_panel.h"

#include "core/analysis/summary/problems.h"
#include "core/model/cpu_sample.h"
#include "core/model/cuda_terms.h"
#include "core/model/secrets.h"
#include "ui/common/event_colours.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/common/wording.h"
#include "ui/source/source_window.h"

#include <QDateTime>

namespace wg::ui {
namespace {

constexpr std::size_t kListedPartners = 12;
constexpr std::size_t kListedDevices = 16;
constexpr std::size_t kListedArguments = 100;
constexpr qsizetype kLongestKeyChars = 32;
constexpr qsizetype kLongestValueChars = 2000;

QString shortened(std::string_view text, qsizetype mostChars) {
    const QString line = oneLine(text);
    return line.size() > mostChars ? line.left(mostChars) + "…" : line;
}

QString numberText(MaybeInt number) {
    return number ? QString::number(*number) : QString();
}

} // namespace

PropertiesPanel::PropertiesPanel(Document& document) : m_document(document) {
    setAccessibleName(tr("Properties"));
    connect(&document, &Document::selectionChanged, this, &PropertiesPanel::refresh);
    connect(&document, &Document::rangeChanged, this, &PropertiesPanel::refresh);
    connect(&document, &Document::rangeSummaryChanged, this, &PropertiesPanel::refresh);
    connect(&Theme::current(), &Theme::changed, this, &PropertiesPanel::refresh);
    refresh();
}

void PropertiesPanel::refresh() {
    begin();
    if (m_document.selection()) {
        describeEvent(*m_document.selection());
    }
    if (m_document.range()) {
        describeRange(*m_document.range());
    }
    if (!m_document.selection() && !m_document.range()) {
        describeSession();
    }
    finish();
}

void PropertiesPanel::describeTotals(const Totals& totals) {
    addFact(tr("Kernels"), tr("%1, taking %2").arg(countText(totals.kernels), durationText(totals.kernelNs)));
    addFact(tr("Copies"), totals.knownMemcpyBytes()
                              ? tr("%1, moving %2").arg(countText(totals.memcpys), bytesText(totals.memcpyBytes))
                              : countText(totals.memcpys));
    if (totals.migrations + totals.pageFaults > 0) {
        addFact(tr("Migrations"),
                tr("%1, moving %2").arg(countText(totals.migrations), bytesText(totals.migrationBytes)));
        addFact(tr("Page faults"), totals.pageFaults > 0 ? countText(totals.pageFaults) : QString());
    }
    addFact(tr("API calls"), countText(totals.apiCalls));
    addFact(tr("Ranges"), countText(totals.ranges));
}

void PropertiesPanel::describeSession() {
    const Catalog& catalog = m_document.catalog();
    const SessionInfo& info = catalog.info;
    const Totals& totals = m_document.summary().totals;
    addTitle(oneLine(m_document.session().title()), tr("Click an event to see its properties"));
    addFact(tr("Wall time"), durationText(totals.wallNs));
    addFact(tr("GPU busy"),
            (m_document.session().gpuBusyShare() ? tr("%1 (%2 of the whole run), with kernels, copies or memsets")
                                                 : tr("%1 (%2)"))
                .arg(durationText(totals.gpuBusyNs), Wording::gpuBusyShare(m_document.session())));
    describeTotals(totals);
    addFact(tr("Exit status"), numberText(info.exitStatus));
    addFact(tr("Source"), oneLine(info.source));
    if (info.clockToEpochNs) {
        const QDateTime time =
            QDateTime::fromMSecsSinceEpoch(info.originNs / 1'000'000 + *info.clockToEpochNs / 1'000'000);
        addFact(tr("Recorded"), QLocale().toString(time, QLocale::ShortFormat));
    }
    // A launcher such as torchrun records nothing, and is not among the processes.
    if (info.run) {
        addFact(tr("Command"), oneLine(maskedCommandLine(*info.run)));
    } else if (!catalog.processes.empty()) {
        addFact(tr("Command"), oneLine(catalog.processes.front().command));
    }
    for (std::size_t listed = 0; const auto& [id, device] : catalog.devices) {
        if (++listed > kListedDevices) {
            break;
        }
        QStringList facts{oneLine(device.name)};
        if (device.computeMajor && device.computeMinor && device.multiprocessors && device.memoryBytes) {
            facts << tr("compute %1.%2").arg(*device.computeMajor).arg(*device.computeMinor)
                  << tr("%1 SMs").arg(*device.multiprocessors) << bytesText(*device.memoryBytes);
        }
        facts.removeAll(QString());
        if (!facts.isEmpty()) {
            addFact(tr("GPU %1").arg(id.second), facts.join(", "));
        }
    }
}

void PropertiesPanel::describeRange(TimeSpan range) {
    addSection(tr("Selected range"));
    addFact(tr("Duration"), durationText(range.durationNs()));
    addFact(tr("Start"), timeText(range.startNs));
    addFact(tr("End"), timeText(range.endNs));
    if (const std::optional<RangeSummary>& inside = m_document.rangeSummary()) {
        for (const auto& [row, busyNs] :
             std::span(inside->deviceBusyNs).first(std::min(inside->deviceBusyNs.size(), kListedDevices))) {
            const Track& track = m_document.catalog().track(m_document.session().index.row(row).track);
            addFact(tr("GPU %1 busy").arg(track.device.value_or(0)),
                    tr("%1 (%2 of the range)")
                        .arg(durationText(busyNs), shareText(shareOf(busyNs, inside->range.durationNs()))));
        }
        describeTotals(inside->summary.totals);
    }
}

void PropertiesPanel::describeEvent(const EventDetails& details) {
    const Catalog& catalog = m_document.catalog();
    const StoredEvent& event = details.event;
    const Name& name = catalog.name(event.name);
    const Track& track = catalog.track(event.track);
    addTitle(oneLine(name.brief), Wording::kind(event.kind) + " · " + Wording::place(catalog, track), colourOf(name));
    if (event.kind == EventKind::Kernel) {
        addLink(tr("Open in the Kernel panel"), [this] { Q_EMIT m_document.kernelRequested(); });
    }
    addLink(tr("List all events of this name"), [this, id = event.name] { Q_EMIT m_document.listingRequested(id); });
    if (const std::optional<double> reading = readingOf(event)) {
        addFact(tr("Value"), Wording::reading(*reading, name, QLocale::FloatingPointShortest));
    } else if (lasts(event.kind, event.span)) {
        const QString duration = durationText(event.span.durationNs());
        addFact(tr("Duration"), event.kind == EventKind::OpenRange ? tr("at least %1").arg(duration) : duration);
    }
    addFact(tr("Start"), timeText(event.span.startNs));
    addFact(tr("Thread state"), qs(kThreadStates.at(indexOf(threadStateOf(event)))));
    describePartners(details);
    describeLinks(details);
    for (const Projection& work : details.projections) {
        addFact(tr("On GPU %1").arg(catalog.track(work.track).device.value_or(0)),
                tr("%1 of GPU work, spread over %2; kernels: %3")
                    .arg(durationText(work.gpuNs), durationText(work.span.durationNs()), countText(work.kernels)),
                [this, span = work.span] { m_document.selectRange(span); });
    }
    describeKind(details);
    addFact(tr("End"), event.span.durationNs() > 0 ? timeText(event.span.endNs) : "");
    addFact(event.kind == EventKind::LibraryCall ? tr("Library") : tr("Domain"), oneLine(track.domain));
    addFact(tr("Context"), numberText(track.context));
    addFact(tr("Correlation"), numberText(unlessZero(event.correlation)));
    describeArguments(details.arguments);
    if (!details.callStack.empty()) {
        addSection(isGpuWork(event.kind) || !details.partners.empty() ? tr("Launched from") : tr("Stack"));
        addStack(*this, details.callStack, m_document.catalog().info.run.value_or(RunSettings()).host.empty());
    }
    if (name.full != name.brief) {
        addSection(tr("Full name"));
        addParagraph(oneLine(name.full));
    }
}

void PropertiesPanel::describeArguments(const Arguments& arguments) {
    if (!arguments.empty()) {
        addSection(tr("Arguments"));
    }
    for (std::size_t listed = 0; const auto& [key, value] : arguments) {
        if (++listed > kListedArguments) {
            addFact({}, tr("and %1 more; the args view has them all").arg(arguments.size() - kListedArguments));
            break;
        }
        const QString text = shortened(textOf(value), kLongestValueChars);
        addFact(shortened(key, kLongestKeyChars), text.isEmpty() ? R"("")" : text);
    }
}

void PropertiesPanel::describeLinks(const EventDetails& details) {
    for (const LinkedEvent& linked : std::span(details.links).first(std::min(details.links.size(), kListedPartners))) {
        addFact((linked.isSource ? tr("From (%1)") : tr("To (%1)")).arg(shortened(linked.linkKind, kLongestKeyChars)),
                oneLine(m_document.catalog().name(linked.event.name).brief),
                [this, id = linked.event.id] { m_document.selectEvent(id, Reveal::Yes); });
    }
    if (details.links.size() > kListedPartners) {
        addFact({}, tr("and more; the links view has them all"));
    }
}

void PropertiesPanel::describeKind(const EventDetails& details) {
    const StoredEvent& event = details.event;
    const Launch& launch = details.launch;
    const Transfer& transfer = details.transfer;
    const auto memory = [](MaybeInt kind, MaybeInt device) {
        return !kind ? QString() : qs(memoryKindName(kind)) + (device ? tr(", GPU %1").arg(*device) : "");
    };
    addFact(tr("Grid"), Wording::dimensions(launch.gridX, launch.gridY, launch.gridZ));
    addFact(tr("Block"), Wording::dimensions(launch.blockX, launch.blockY, launch.blockZ));
    if (const MaybeInt bytes = bytesOf(event)) {
        addFact(tr("Size"), bytesText(*bytes));
    }
    if (const std::optional<double> rate = bytesPerSecond(event)) {
        addFact(tr("Throughput"), Wording::throughput(*rate));
    }
    addFact(tr("From"), memory(transfer.sourceKind, transfer.sourceDevice));
    addFact(tr("To"), memory(transfer.destinationKind, transfer.destinationDevice));
    addFact(tr("Graph"), numberText(launch.graph ? launch.graph : transfer.graph));
    addFact(tr("Graph node"), numberText(launch.graphNode ? launch.graphNode : transfer.graphNode));
    if (const std::optional<CudaError> error = failureOf(m_document.catalog(), event)) {
        addCallout(qs(error->name), qs(error->meaning), {}, Theme::colours().error);
    } else if (isApiCall(event.kind)) {
        addFact(tr("Returned"), event.value == 0 ? tr("0 (success)") : numberText(event.value));
    }
    if (event.kind == EventKind::PageFault) {
        addFact(tr("Faults"), numberText(event.value));
    }
    if (event.kind == EventKind::Sync) {
        addFact(tr("CUDA event"), numberText(event.value));
    }
}

void PropertiesPanel::describePartners(const EventDetails& details) {
    const QString label = isApiCall(details.event.kind)   ? tr("GPU work")
                          : isGpuWork(details.event.kind) ? tr("Launched by")
                                                          : tr("Call");
    for (std::size_t index = 0; index < std::min(details.partners.size(), kListedPartners); ++index) {
        const StoredEvent& partner = details.partners[index].event;
        addFact(index == 0 ? label : QString(), oneLine(m_document.catalog().name(partner.name).brief),
                [this, id = partner.id] { m_document.selectEvent(id, Reveal::Yes); });
    }
    if (details.partners.size() > kListedPartners) {
        addFact({}, tr("and %1 more").arg(details.partners.size() - kListedPartners));
    }
    if (details.launchLatencyNs) {
        addFact(tr("Launch latency"), durationText(*details.launchLatencyNs));
    }
}

} // namespace wg::ui
