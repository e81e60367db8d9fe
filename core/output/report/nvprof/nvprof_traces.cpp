#include "core/analysis/summary/event_details.h"
#include "core/base/text.h"
#include "core/model/cuda_terms.h"
#include "core/output/report/nvprof/nvprof_directives.h"
#include "core/storage/event_list.h"

#include <fmt/format.h>

#include <unordered_map>

namespace wg::nvprof {
namespace {

constexpr bool isUnifiedMemory(EventKind kind) {
    return summaryGroupOf(kind) == SummaryGroup::UnifiedMemory;
}

/// The columns and the lines of one trace. nvprof leaves out the columns that no line would fill.
class Trace {
public:
    explicit Trace(const ProcessReport& report) : m_report(report), m_isCsv(report.options.style.isCsv) {
        const EventFilter all;
        forEachAllowed(report.reader, all, [&](const IndexEntry& entry, std::int64_t) {
            if (entry.kind == EventKind::Kernel && report.options.showsApi && !m_isCsv &&
                report.includes(entry.kind, entry.track)) {
                m_kernelOfCall.try_emplace(entry.correlation, entry.name);
            }
            if (shows(entry.kind, entry.track)) {
                m_kinds.set(indexOf(entry.kind));
                m_originNs = m_originNs.value_or(entry.span.startNs);
            }
        });
    }

    [[nodiscard]] bool isEmpty() const { return m_kinds.none(); }

    void write() const {
        std::vector<Column> columns;
        visitCells({}, [&](const Column& column, const Value&) { columns.push_back(column); });
        Table(m_report.out, m_report.options.style, columns).writeAll([&](const LineVisitor& visit) {
            forEachLine(visit);
        });
        if (hasGpuWork() && !m_isCsv) {
            m_report.out << (hasKernels() ? "\nRegs: registers of each thread.\nSSMem: static shared memory of each "
                                            "block.\nDSMem: dynamic shared memory of each block.\n"
                                          : "\n");
        }
    }

private:
    struct Item {
        EventRow event;
        Track track;
        std::string name;
        /// Of a copy, a memset or a directive.
        MaybeInt bytes;
    };

    [[nodiscard]] bool hasAny(std::initializer_list<EventKind> kinds) const { return (m_kinds & kindsOf(kinds)).any(); }
    [[nodiscard]] bool hasGpuWork() const { return hasKernels() || hasTransfers() || hasAny({EventKind::Graph}); }
    [[nodiscard]] bool hasKernels() const { return hasAny({EventKind::Kernel}); }
    [[nodiscard]] bool hasTransfers() const { return hasAny({EventKind::Memcpy, EventKind::Memset}); }
    [[nodiscard]] bool hasUnifiedMemory() const { return hasAny({EventKind::Migration, EventKind::PageFault}); }
    [[nodiscard]] bool hasDirectives() const { return hasAny({EventKind::LibraryCall}); }
    [[nodiscard]] bool shows(EventKind kind, TrackId track) const {
        const Options& options = m_report.options;
        return (((isGpuWork(kind) || isUnifiedMemory(kind)) && options.showsGpu) ||
                ((isApiCall(kind) || isAnnotation(kind)) && options.showsApi) ||
                (options.openAcc != Shown::Never && isOpenAccCall(m_report.catalog(), kind, track))) &&
               m_report.includes(kind, track);
    }

    [[nodiscard]] std::string labelOf(const Event& event) const {
        std::string name = m_report.nameOf(event.name);
        if (const auto kernel = m_kernelOfCall.find(event.correlation);
            isApiCall(event.kind) && event.correlation != 0 && kernel != m_kernelOfCall.end()) {
            return fmt::format("{} ({} [{}])", name, m_report.nameOf(kernel->second), event.correlation);
        }
        return event.kind == EventKind::Kernel && !m_isCsv ? fmt::format("{} [{}]", name, event.correlation) : name;
    }

    [[nodiscard]] Item itemOf(const EventRow& event) const {
        if (event.kind == EventKind::LibraryCall) {
            Directive directive = readDirective(m_report, event.id, event.name);
            return {.event = event,
                    .track = std::move(directive.place),
                    .name = std::move(directive.label),
                    .bytes = directive.bytes};
        }
        return {.event = event,
                .track = m_report.catalog().track(event.track),
                .name = labelOf(event),
                .bytes = isGpuWork(event.kind) ? bytesOf(event) : std::nullopt};
    }

    [[nodiscard]] Line lineOf(const Item& item) const {
        Line line;
        visitCells(item, [&](const Column&, Value value) { line.push_back(std::move(value)); });
        return line;
    }
    [[nodiscard]] Line edgeOf(const Event& annotation, std::string_view edge, std::int64_t ns) const {
        const std::string& domain = m_report.catalog().track(annotation.track).domain;
        return lineOf({.event = {{{EventKind::Mark, {ns, ns}}}},
                       .name = fmt::format("[{}] {} (Domain: {})", edge, m_report.nameOf(annotation.name),
                                           domain.empty() ? "<unnamed>" : domain)});
    }

    void forEachLine(const LineVisitor& visit) const {
        std::multimap<std::int64_t, Line> rangeEnds;
        const auto visitEndsUpTo = [&](std::int64_t ns) {
            for (; !rangeEnds.empty() && rangeEnds.begin()->first <= ns; rangeEnds.erase(rangeEnds.begin())) {
                visit(rangeEnds.begin()->second);
            }
        };
        EventList(m_report.reader, {m_kinds}).forEach(m_report.options.progress, [&](const EventRow& event) {
            if (!shows(event.kind, event.track)) {
                return true;
            }
            visitEndsUpTo(event.span.startNs);
            if (isAnnotation(event.kind)) {
                visit(edgeOf(event, event.kind == EventKind::Mark ? "Marker" : "Range start", event.span.startNs));
            } else if (const Item item = itemOf(event); m_report.options.showsDevice(item.track.device)) {
                visit(lineOf(item));
            }
            if (event.kind == EventKind::Range) {
                rangeEnds.emplace(event.span.endNs, edgeOf(event, "Range end", event.span.endNs));
            }
            return m_report.out.good();
        });
        visitEndsUpTo(kMaxSessionNs);
    }

    using CellVisitor = std::function<void(const Column&, Value)>;

    void visitLaunch(const Launch& launch, const CellVisitor& visit) const {
        if (m_isCsv) {
            for (const auto& [title, size] : {std::pair("Grid X", launch.gridX),
                                              {"Grid Y", launch.gridY},
                                              {"Grid Z", launch.gridZ},
                                              {"Block X", launch.blockX},
                                              {"Block Y", launch.blockY},
                                              {"Block Z", launch.blockZ}}) {
                visit({title, Measure::Count}, valueOf(size));
            }
        } else {
            const auto triple = [](MaybeInt x, MaybeInt y, MaybeInt z) {
                return x && y && z ? Value(fmt::format("({} {} {})", *x, *y, *z)) : Value();
            };
            visit({"Grid Size", Measure::Text, 19}, triple(launch.gridX, launch.gridY, launch.gridZ));
            visit({"Block Size", Measure::Text, 14}, triple(launch.blockX, launch.blockY, launch.blockZ));
        }
        visit({m_isCsv ? "Registers Per Thread" : "Regs*", Measure::Count}, valueOf(launch.registers));
        visit({m_isCsv ? "Static SMem" : "SSMem*", Measure::Size}, valueOf(launch.staticSharedBytes));
        visit({m_isCsv ? "Dynamic SMem" : "DSMem*", Measure::Size}, valueOf(launch.dynamicSharedBytes));
    }

    static void visitTransfer(const Item& item, const CellVisitor& visit) {
        const std::optional<double> rate = isGpuWork(item.event.kind) ? bytesPerSecond(item.event) : std::nullopt;
        // nvprof lists the memory of a memset as its source.
        const bool isMemset = item.event.kind == EventKind::Memset;
        const auto memoryOf = [&](MaybeInt kind) {
            return isMemset || item.event.kind == EventKind::Memcpy ? Value(capitalised(memoryKindName(kind)))
                                                                    : Value();
        };
        visit({"Throughput", Measure::Rate, 10}, rate ? Value(*rate) : Value());
        visit({"SrcMemType", Measure::Text, 10},
              memoryOf(isMemset ? item.event.transfer.destinationKind : item.event.transfer.sourceKind));
        visit({"DstMemType", Measure::Text, 10}, isMemset ? Value() : memoryOf(item.event.transfer.destinationKind));
    }

    void visitPlace(const Track& track, const CellVisitor& visit) const {
        PlaceCells cells = placeCellsOf(m_report.catalog(), track, m_report.options);
        visit(kDeviceColumn, std::move(cells.device));
        visit(kContextColumn, std::move(cells.context));
        visit(kStreamColumn, std::move(cells.stream));
    }

    /// One column holds both the bytes of a migration and the number of faults.
    static void visitUnifiedMemory(const Event& event, const CellVisitor& visit) {
        Value amount;
        if (event.value && isUnifiedMemory(event.kind)) {
            amount = event.kind == EventKind::Migration ? valueOf(event.value) : std::to_string(*event.value);
        }
        visit({"Unified Memory", Measure::Size, 20}, amount);
        // Addresses are not recorded, but scripts count the columns.
        visit({"Virtual Address", Measure::Text, 15}, {});
    }

    void visitCells(const Item& item, const CellVisitor& visit) const {
        visit({"Start", Measure::Time}, valueOf(item.event.span.startNs - m_originNs.value_or(0)));
        const bool isCpuFault = item.event.kind == EventKind::PageFault && !item.track.device;
        visit({"Duration", Measure::Time},
              hasDuration(item.event.kind) && !isCpuFault ? valueOf(item.event.span.durationNs()) : Value());
        if (hasKernels()) {
            visitLaunch(item.event.launch, visit);
        }
        if (hasTransfers() || hasDirectives()) {
            visit({"Size", Measure::Size}, valueOf(item.bytes));
        }
        if (hasTransfers()) {
            visitTransfer(item, visit);
        }
        if (hasGpuWork() || hasDirectives() || hasUnifiedMemory()) {
            visitPlace(item.track, visit);
        }
        if (hasUnifiedMemory()) {
            visitUnifiedMemory(item.event, visit);
        }
        visit({"Name"}, item.name);
        if (m_isCsv) {
            visit({"Correlation_ID", Measure::Count}, valueOf(unlessZero(item.event.correlation)));
        }
    }

    const ProcessReport& m_report;
    bool m_isCsv;
    KindSet m_kinds;
    MaybeInt m_originNs;
    std::unordered_map<std::uint32_t, NameId> m_kernelOfCall;
};

} // namespace

void writeTraces(const ProcessReport& report) {
    const Trace trace(report);
    if (!trace.isEmpty()) {
        trace.write();
    } else if (report.options.showsGpu) {
        report.out << "No kernels were profiled.\n";
    } else {
        report.out << "No " << (report.options.showsApi ? "API" : "OpenACC") << " activities were profiled.\n";
    }
    if (report.options.showsGpu) {
        writeSystemTable(report);
    }
}

} // namespace wg::nvprof
