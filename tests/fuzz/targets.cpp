#include "tests/fuzz/targets.h"

#include "collector/inject/value_buffer.h"
#include "collector/spool/format.h"
#include "core/analysis/bottlenecks/analyse.h"
#include "core/analysis/bottlenecks/graph_builder.h"
#include "core/analysis/summary/event_details.h"
#include "core/analysis/summary/range_summary.h"
#include "core/base/text.h"
#include "core/base/text_file.h"
#include "core/import/chrome/json_scanner.h"
#include "core/import/import.h"
#include "core/model/kernel_names.h"
#include "core/output/export/chrome_export.h"
#include "core/output/report/metrics_report.h"
#include "core/output/report/nvprof/nvprof_report.h"
#include "core/output/report/summary_report.h"
#include "core/run/launch/name_pattern.h"
#include "core/storage/event_filter.h"
#include "tests/fuzz/database_edits.h"
#include "tests/support/harness.h"
#include "tests/support/sample_events.h"
#include "tests/support/sample_packing.h"
#include "tests/support/sample_sessions.h"
#include "tests/support/sample_traces.h"
#include "tests/support/sample_xla.h"

extern "C" {
#include <b64/cencode.h>
}

#include "core/output/report/check_report.h"
#include "core/run/debug/debugger.h"
#include "core/run/debug/sanitizer_log.h"
#include "core/storage/query.h"
#include "tests/support/detailed_session.h"
#include "tests/support/sanitizer_logs.h"
#include <set>

namespace wg::test {
namespace {

using Seeds = std::vector<std::string>;

/// Reads a session as the reports and the window do.
void browse(const fs::path& path) {
    constexpr std::size_t kMostVisited = 20;
    SessionReader reader(loadSession(path, path));
    const IndexTop& index = reader.session().index;
    std::ostringstream out;
    writeSummary(out, reader.session(), ReportFormat::Table, 0);
    writeChromeTrace(out, reader, {}, ignoreProgress);
    nvprof::writeReport(out, reader, {});
    nvprof::writeMetricTable(out, reader, {}, {});
    writeMetrics(out, reader, listKernels(reader.session()), ReportFormat::Table);
    withSpread(reader, summariseRange(reader, {index.wallNs / 3, index.wallNs / 2 + 1}));
    for (std::size_t row = 0; row < std::min(index.rows.size(), kMostVisited); ++row) {
        for (const int level : {0, 8, kTopLevel}) {
            reader.tile({{static_cast<RowId>(row), 0}, level, index.rows[row].span.startNs >> (level + kTileShift)});
        }
    }
    Query(reader.database(), "SELECT count(*) FROM launched_within").next();
    for (const char* statement : {"SELECT name, avg(duration_ns) FROM kernels GROUP BY name",
                                  "SELECT name, max(grid_x) FROM kernels WHERE end_ns > 9 GROUP BY name",
                                  "SELECT * FROM kernels k JOIN api_calls USING (correlation) ORDER BY k.start_ns"}) {
        Query(reader, statement).next();
    }
    eventsWithArgument(reader, [](const Argument& argument) { return textOf(argument.value).empty(); });
    if (index.events > 0) {
        describeEvent(reader, reader.order().at(index.events / 2).id);
        bottlenecks::analyse(reader, bottlenecks::buildGraph(reader, ignoreProgress), ignoreProgress);
    }
}

void importAndBrowse(const fs::path& input) {
    importFiles({input}, "out.wgdb", true, ignoreProgress);
    browse("out.wgdb");
}

void runFile(const std::string& bytes) {
    writeFile("input", bytes);
    importAndBrowse("input");
}

std::string gzipOf(const std::string& bytes) {
    writeTextFile("packed.gz", true, [&](std::ostream& out) { out << bytes; });
    return readFile("packed.gz");
}

Seeds prepareJson() {
    writeNsysFile("nsys");
    importAndBrowse("nsys");
    SessionReader reader(loadSession("out.wgdb", "out.wgdb"));
    std::ostringstream exported;
    writeChromeTrace(exported, reader, {}, ignoreProgress);
    writeDetailedSession("detailed");
    SessionReader detailed(loadSession("detailed", "detailed"));
    std::ostringstream details;
    writeChromeTrace(details, detailed, {}, ignoreProgress);
    const std::string array =
        R"([{"ph":"B","name":"a\u00e9\ud83d\ude00","pid":"p","tid":1,"ts":1e1},{"ph":"E","pid":"p",)"
        R"("tid":1,"ts":20},{"ph":"C","name":"c","ts":3,"args":{"v":1.5}},{"ph":"b","id":1,"ts":2},)"
        R"({"ph":"e","id":1,"ts":4},{"ph":"i","name":"i","ts":"5"},)"
        R"({"ph":"s","id":2,"pid":"p","tid":1,"ts":11},{"ph":"f","id":2,"pid":"p","tid":1,"ts":9}])";
    return {pyTorchTrace(kernelEvent(R"(C:\a "b")", "1.700.000.000.000.500,5", "1,5", R"("x": nan, )"),
                         R"(, "baseTimeNanoseconds": 5, "distributedInfo": {"rank": 1})"),
            exported.str(), details.str(), array, gzipOf(array)};
}

Seeds prepareProducers() {
    const TracePlace second{R"("rank 1: 400")", 1};
    return {xlaTrace(), xlaTrace(true),
            traceOf(traceEvent("Kernel", "MemcpyHostToDevice", {"-1", -1}, 0, 5, R"("grid_x": "-1", "stream": "7")")),
            traceOf(traceEvent("user_annotation", "backward", {}, 0, 50) + callEvent(1, 1) + workEvent(1, 10, 500) +
                    traceEvent("cpu_op", "MmBackward0", {"400", 2}, 4, 9) + callEvent(2, 5, {"400", 2}) +
                    workEvent(2, 20, 5) + callEvent(1, 1, second) + workEvent(1, 10, 5, {R"("rank 1: 0")", 7}))};
}

Seeds prepareXplane() {
    return {xlaProfile("events dropped")};
}

Seeds prepareArchives() {
    Seeds seeds;
    for (const auto& [format, filter] : {std::pair("ustar", ""), {"zip", ""}, {"pax", "zstd"}, {"pax", "xz"}}) {
        writeArchive("packed", format, filter,
                     {{"a/n.xplane.pb", xlaProfile()}, {"../b.json", pyTorchTrace()}, {"c.gz", gzipOf("text")}});
        seeds.push_back(readFile("packed"));
    }
    return seeds;
}

/// The input is the write-ahead log.
Seeds prepareLog() {
    writeNsysFile("live");
    leaveInWriteAheadLog("live", "DELETE FROM CUPTI_ACTIVITY_KIND_MEMCPY");
    return {readFile("live-wal")};
}

void runLog(const std::string& bytes) {
    writeFile("live-wal", bytes);
    importAndBrowse("live");
}

Seeds prepareXml() {
    writeNvprofFile("nvprof");
    const std::string packed = gzipOf(readFile("nvprof"));
    std::string base64(2 * packed.size(), '\0');
    base64_encodestate state{};
    base64_init_encodestate(&state);
    const int bytes = base64_encode_block(packed.data(), static_cast<int>(packed.size()), base64.data(), &state);
    base64.resize(static_cast<std::size_t>(bytes) + static_cast<std::size_t>(base64_encode_blockend(
                                                        &base64.at(static_cast<std::size_t>(bytes)), &state)));
    return {R"(<?xml version="1.0"?><session version="2"><executable file="a" args="b"/><timelinepdm><pdm><split>)" +
            base64 + "</split></pdm></timelinepdm><analysispdm><pdm/></analysispdm></session>"};
}

template <typename Fixed>
std::string bytesOf(const Fixed& fixed) {
    return {reinterpret_cast<const char*>(&fixed), sizeof(fixed)};
}

template <typename Fixed>
std::string recordOf(const Fixed& fixed, const std::string& text = {}, const std::string& values = {}) {
    const spool::RecordHeader header{Fixed::kType, static_cast<std::uint16_t>(sizeof(Fixed) + values.size()),
                                     static_cast<std::uint32_t>(text.size())};
    std::string bytes = bytesOf(header) + bytesOf(fixed) + values + text;
    bytes.resize(header.totalBytes());
    return bytes;
}

std::string recordsWithPayloads() {
    using spool::ValueForm;
    collector::ValueBuffer buffer;
    buffer.add({.form = ValueForm::Unsigned, .unitBytes = 8}, "size", bytesOf(UINT64_MAX));
    buffer.add({.form = ValueForm::Object}, "nested");
    buffer.add({.form = ValueForm::Real, .unitBytes = 2, .isArray = 1}, "halves", "abcd");
    buffer.add({.form = ValueForm::List});
    buffer.add({.form = ValueForm::Text}, {}, "Sum");
    buffer.add({.form = ValueForm::End});
    buffer.add({.form = ValueForm::End});
    buffer.add({.form = ValueForm::Bytes}, {}, "raw");
    const std::string values(buffer.bytes());
    const spool::AnnotationDetails details{.category = 1, .lostValues = 1};
    const spool::Annotation push{.timeNs = 82, .thread = 5, .kind = spool::AnnotationKind::Push};
    const spool::Annotation start{.timeNs = 83, .id = 10, .thread = 5, .kind = spool::AnnotationKind::Start};
    return recordOf(spool::Detailed<spool::Annotation>{push, details}, "aten::mm, op_id = 7, sizes = [[2]]", values) +
           recordOf(spool::Detailed<spool::Annotation>{start, details}, "send") +
           recordOf(spool::Detailed<spool::RangePop>{{.timeNs = 90, .thread = 5}, details}, {}, values) +
           recordOf(spool::CategoryName{.category = 1}, "io") +
           recordOf(spool::Detailed<spool::RangeEnd>{{.timeNs = 95, .id = 10}, details}, "sent", values);
}

/// The input is one block.
Seeds prepareSpool() {
    const spool::Work work{100, 200, 0, 1, 7, 1};
    const std::string records =
        recordOf(spool::Status{spool::StatusCode::RecordsDropped, 0, 3}) + recordOf(spool::Text{1}, "_Z1kv") +
        recordOf(spool::Device{}, "GPU") + recordOf(spool::Context{1, 0, 7}) + recordOf(spool::Kernel{work, 0, 0, 1}) +
        recordOf(spool::Transfer{work, 64}) + recordOf(spool::Call{50, 60, 1, 5, 1}) + recordOf(spool::Sync{work, 3}) +
        recordOf(spool::Overhead{10, 20}) + recordOf(spool::Text{2}, "cudaEventRecord") +
        recordOf(spool::Call{61, 65, 2, 5, 2}) + recordOf(spool::EventRecord{1, 7, 2, 3}) +
        recordOf(spool::Status{spool::StatusCode::CuptiTakenOver, 0, 30}) +
        recordOf(spool::Annotation{40, 0, 5, 0, 2, spool::AnnotationKind::Push}, "iostep") +
        recordOf(spool::RangePop{70, 5}) +
        recordOf(spool::Annotation{45, 9, 5, 0, 0, spool::AnnotationKind::Start}, "load") +
        recordOf(spool::RangeEnd{80, 9}) + recordOf(spool::ObjectName{spool::NamedObject::Stream, 7}, "copy") +
        recordsWithPayloads();
    fs::create_directory("spools");
    return {bytesOf(spool::BlockHeader{static_cast<std::uint32_t>(records.size())}) + records};
}

void runSpool(const std::string& bytes) {
    std::string header = bytesOf(spool::FileHeader{spool::kMagic, 0, 42});
    header.resize(spool::kHeaderBytes);
    writeFile("spools/42.wgspool", header + bytes);
    // A block of whole records is padded, as the collector leaves it; any other is a cut file.
    if (bytes.size() % 8 == 0) {
        fs::resize_file("spools/42.wgspool", spool::kHeaderBytes + spool::kBlockBytes);
    }
    importAndBrowse("spools");
}

/// Edits that add 0, so that a mutant is an edit too.
/// Edits that change nothing. The length of the edits chooses the file that they are made in.
Seeds seedsOfEachLength(std::size_t lengths) {
    constexpr std::size_t kHarmlessBytes = 48;
    Seeds seeds;
    for (std::size_t extra = 0; extra < lengths; ++extra) {
        seeds.emplace_back(kHarmlessBytes + extra, '\0');
    }
    return seeds;
}

void editCopy(const fs::path& original, std::string_view edits) {
    fs::copy_file(original, "input", fs::copy_options::overwrite_existing);
    editDatabase("input", edits);
}

Seeds prepareDatabases() {
    writeNvprofFile("nvprof", "CREATE TABLE CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER(counterKind, value, start, end);"
                              "INSERT INTO CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER VALUES (1, 4096, 120000, 121000);"
                              "CREATE TABLE CUPTI_ACTIVITY_KIND_NAME(objectKind, objectId, name);"
                              "INSERT INTO CUPTI_ACTIVITY_KIND_NAME VALUES (2, x'2a0000000500000000000000', 2)");
    writeNsysFile("nsys");
    writeNvprofFile("nvprof-details", nvprofDetails());
    writeNsysFile("nsys-details", nsysDetails());
    return seedsOfEachLength(4);
}

void runDatabase(const std::string& bytes) {
    editCopy(std::array{"nvprof", "nsys", "nvprof-details", "nsys-details"}.at(bytes.size() % 4), bytes);
    importAndBrowse("input");
}

Seeds prepareSession() {
    writeDetailedSession("detailed");
    fs::copy_file(randomSession(1, 60).session->storePath, "session");
    fs::copy_file(sourceFolder() / "tests/data/format-2.wgdb", "older");
    return seedsOfEachLength(10);
}

void runSession(const std::string& bytes) {
    const std::string_view original =
        std::array{"session", "session", "detailed", "detailed", "older"}.at(bytes.size() % 5);
    editCopy(original, bytes);
    bytes.size() % 2 == 0 && original != "older" ? browse("input") : importAndBrowse("input");
}

Seeds prepareCsv() {
    return {ncuDetails(),
            "ID;Kernel Name;Grid Size;gpu__time_duration.sum;gld_efficiency\n;;;ms;%\n0;k;(4, 1, 1);1.234,5;12,5\n"};
}

Seeds prepareText() {
    return {kernelEvent(R"(C:\a "b" \u00e9)", "1.700,5", "1e-3", R"("x": [nan, {"y": "\ud83d\ude00\n"}], )"),
            "_Z5saxpyifPfS_\n_Z5saxpyidPdS_", "out.%p.%h.%q{PATH}%%",
            "void a::k<int, b<(c)1>>(int*, {lambda(int)#1})\nvoid (anonymous namespace)::k<float>(T::operator())"};
}

/// The parsers that need no file, and so run hundreds of times as often as the others.
void runText(const std::string& bytes) {
    // With nothing after its last byte, so that reading past it is caught.
    const std::vector<char> exact(bytes.begin(), bytes.end());
    std::string_view json(exact.data(), exact.size());
    if (JsonObject object; json.starts_with('{')) {
        scanObject(json, object);
        JsonValues values;
        for (const JsonMember& member : object.members) {
            values.text(member.raw);
            values.integer(member.raw);
            values.microsecondsAsNs(member.raw);
            values.real(member.raw);
        }
        return;
    }
    std::set<std::string> names;
    std::istringstream lines(validUtf8(bytes));
    for (std::string line; std::getline(lines, line);) {
        names.insert(demangle(line));
    }
    const std::vector<std::string> labels = briefKernelNames(std::vector<std::string_view>(names.begin(), names.end()));
    if (std::set(labels.begin(), labels.end()).size() != names.size()) {
        throw std::logic_error("two kernels have one label");
    }
    expandNamePattern(bytes, 1);
}

Seeds prepareSanitizerLogs() {
    return {overrunLog().substr(0, 700), raceLog(),
            "========= Error: x\n========= k\n=========     at 0x1 in /a.cu:9:k()\n=========     in /b\n"};
}

void runSanitizerLog(const std::string& bytes) {
    debug::SanitizerLog log;
    log.add(bytes);
    const debug::CheckResult result = log.finish("it ended");
    if (result.verdict == debug::Verdict::Clean && bytes.find("SUMMARY") == std::string::npos) {
        throw std::logic_error("a log with no summary looks clean");
    }
    std::ostringstream out;
    for (const ReportFormat format : {ReportFormat::Table, ReportFormat::Csv, ReportFormat::Json}) {
        writeCheckResult(out, "memcheck", result, format);
    }
}

Seeds prepareMi() {
    return {R"x(5^done,fullname="/a.cu"
6^done,files=[{fullname="/b.cu"}]
=breakpoint-created,bkpt={number="1",addr="<MULTIPLE>",locations=[{enabled="y",line="3"}]}
~"CUDA Exception: \303\251\n"
*stopped,CudaFocus={kernel="0",blockIdx="(0,0,0)",threadIdx="(1,0,0)"},reason="breakpoint-hit"
7^done,stack=[frame={func="k",line="3"}]
8^done,InfoCudaKernelsTable={body=[row={kernel="0",invocation="k(a=1)"}]}
9^done,variables=[{name="a"}]
10^done,name="v",numchild="2",value="[2]",type="int [2]"
=thread-selected,frame={level="1"}
^error,msg="x"
*stopped,reason="exited",exit-code="03"
)x"};
}

/// Feeds a whole debugging session, a line at a time.
void runMi(const std::string& bytes) {
    class Replay : public debug::Tool {
    public:
        explicit Replay(const std::string& words) : m_words(words) {}
        [[nodiscard]] const std::vector<Check>& cautions() const override { return m_cautions; }
        debug::ToolNews poll(std::chrono::milliseconds /*patience*/) override {
            std::string line;
            return std::getline(m_words, line) ? debug::ToolNews{line + '\n'} : debug::ToolNews{.ending = "it ended"};
        }
        void say(std::string_view /*words*/) override {}
        void stop() override {}
        void askForFile(const std::string& /*path*/) override {}

    private:
        std::istringstream m_words;
        std::vector<Check> m_cautions;
    };
    for (debug::Debugger debugger(std::make_unique<Replay>(bytes));
         debugger.state().phase != debug::Phase::DebuggerGone;) {
        debugger.poll();
        [[maybe_unused]] const std::string note = debugger.explainVariables();
        for (const debug::Variable& local : debugger.variables().under(debug::Variables::kLocals)) {
            debugger.variables().setOpen(local, local.members > 0);
        }
    }
    if (debug::parseMi('~' + debug::miQuoted(bytes))->value.text != bytes) {
        throw std::logic_error("quoting changed the text");
    }
}

constexpr auto kTargets = std::to_array<FuzzTarget>({
    {"json", prepareJson, runFile},
    {"producers", prepareProducers, runFile},
    {"xplane", prepareXplane, runFile},
    {"archives", prepareArchives, runFile},
    {"log", prepareLog, runLog},
    {"spool", prepareSpool, runSpool},
    {"xml", prepareXml, runFile},
    {"csv", prepareCsv, runFile},
    {"databases", prepareDatabases, runDatabase},
    {"session", prepareSession, runSession},
    {"text", prepareText, runText},
    {"sanitizer", prepareSanitizerLogs, runSanitizerLog},
    {"mi", prepareMi, runMi},
});

} // namespace

std::vector<std::string_view> fuzzTargetNames() {
    std::vector<std::string_view> names;
    std::ranges::transform(kTargets, std::back_inserter(names), &FuzzTarget::name);
    return names;
}

const FuzzTarget& fuzzTarget(std::string_view name) {
    const auto* const found = std::ranges::find(kTargets, name, &FuzzTarget::name);
    return found != kTargets.end() ? *found : throw Error("'{}' is not a fuzz target.", name);
}

} // namespace wg::test
