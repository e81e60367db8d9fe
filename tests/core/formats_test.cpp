// Properties of the readers and writers, on seeded input.
#include "core/import/chrome/trace_event_stream.h"
#include "core/import/open.h"
#include "core/output/export/export.h"
#include "core/output/report/summary_report.h"
#include "tests/fuzz/targets.h"
#include "tests/support/harness.h"
#include "tests/support/properties.h"
#include "tests/support/sample_traces.h"

#include <nlohmann/json.hpp>

#include <random>

namespace wg::test {
namespace {

using nlohmann::json;

json totalsOf(const Session& session) {
    std::stringstream text;
    writeSummary(text, session, ReportFormat::Json, 0);
    return json::parse(text)["totals"];
}

TEST(ChromeExport, KeepsEveryTotalAndNestsEverySlice) {
    forRandomSessions([](const SampleSession& sample, SessionReader& reader) {
        exportSession(reader, "out.json", {}, true, ignoreProgress);
        const SessionPtr again = openSession("out.json", ignoreProgress);
        RC_ASSERT(totalsOf(*again).dump() == totalsOf(*sample.session).dump());
        RC_ASSERT(again->index.events == sample.session->index.events);

        const json trace = json::parse(readFile("out.json"));
        std::map<json, std::vector<TimeSpan>> slices;
        for (const json& event : trace["traceEvents"]) {
            const auto nsOf = [&](const char* key) { return std::llround(event.value(key, 0.0) * 1000); };
            const TimeSpan span{nsOf("ts"), nsOf("ts") + nsOf("dur")};
            std::vector<TimeSpan>& earlier = slices[{event["pid"], event["tid"]}];
            RC_ASSERT(std::ranges::none_of(
                earlier, [&](TimeSpan other) { return span.startNs < other.endNs && span.endNs > other.endNs; }));
            earlier.push_back(span);
        }
    });
}

TEST(JsonScanner, ReadsValidJsonAsALibraryDoes) {
    EXPECT_TRUE(rc::check([] {
        const std::string name = validUtf8(*rc::gen::arbitrary<std::string>());
        const auto number = pickBelow(std::int64_t{1} << 60);
        const json event{
            {"name", name}, {"n", -number}, {"args", {{"list", {name, nullptr, json::object()}}, {"z", 0.25}}}};
        const std::string text = event.dump(pickBelow(3) - 1, ' ', pickBelow(2) == 0);
        std::string_view rest = text;
        JsonObject object;
        JsonValues values;
        RC_PRE(name.find(':') == std::string::npos);
        RC_ASSERT(scanObject(rest, object) == ScanResult::Read && rest.empty() && !object.wasRepaired);
        RC_ASSERT(std::string(values.text(rawOf(object.members, "name"))) == name);
        RC_ASSERT(values.integer(rawOf(object.members, "n")) == -number);
        RC_ASSERT(values.real(rawOf(object.args, "z")) == 0.25);
        const std::int64_t ns = number >> pickBelow(60);
        for (const char* spelling : {"{}.{:03}", "{}.{:03}0", "{}{:03}e-3"}) {
            RC_ASSERT(values.microsecondsAsNs(fmt::format(fmt::runtime(spelling), ns / 1000, ns % 1000)) == ns);
        }
    }));
}

TEST(JsonScanner, FindsTheEndOfANumberOfAnyLength) {
    EXPECT_TRUE(rc::check([] {
        const auto anyNumber = [] { return (pickBelow(std::int64_t{1} << 62) >> pickBelow(62)) - pickBelow(3); };
        const json numbers{{"a", anyNumber()},
                           {"b", json::array({anyNumber(), json::array({anyNumber()}), anyNumber()})},
                           {"c", static_cast<double>(anyNumber()) / 7},
                           {"d", anyNumber()}};
        const std::string text = json{{"args", numbers}}.dump(pickBelow(3) - 1);
        std::string_view rest = text;
        JsonObject object;
        JsonValues values;
        RC_ASSERT(scanObject(rest, object) == ScanResult::Read && rest.empty() && !object.wasRepaired);
        RC_ASSERT(object.args.size() == numbers.size());
        for (const JsonMember& member : object.args) {
            RC_ASSERT(json::parse(textOf(values.typed(member.raw))) == numbers[std::string(member.key)]);
        }
    }));
}

TEST(JsonValues, TakesNoNumberWithAStrayCharacterAmongItsDigits) {
    for (std::size_t at = 1; at < 17; ++at) {
        for (const char stray : {'/', ':', '?', 'x', '\0', '\xb5', '\xcf'}) {
            std::string digits = "12345678901234567";
            digits[at] = stray;
            EXPECT_EQ(JsonValues().integer(digits), std::nullopt) << digits;
        }
    }
}

TEST(TraceEventStream, TheSizeOfAChunkChangesNothing) {
    std::string events;
    for (int round = 0; round < 300; ++round) {
        events += kernelEvent("plain") + kernelEvent(R"(a "quoted\" C:\path)") + kernelEvent("cut").substr(0, 38) +
                  kernelEvent("comma", "1700000000000500,25");
    }
    writeFile("trace", pyTorchTrace(events));
    const auto readWith = [](std::size_t chunkBytes) {
        std::string seen;
        const auto note = [&](const JsonObject& event) {
            seen.append(rawOf(event.members, "name")).append(rawOf(event.members, "ts"));
        };
        const Progress progress = ignoreProgress;
        const TraceEventStream::Faults faults =
            TraceEventStream("trace", progress, chunkBytes).read({note, note, note, {}});
        return std::tuple(std::hash<std::string>()(seen), faults.repairedEvents, faults.lostEvents, faults.isCut);
    };
    const auto whole = readWith(1U << 20U);
    EXPECT_EQ(std::get<2>(whole), 300);
    for (const std::size_t chunkBytes : {1, 7, 100, 4099}) {
        EXPECT_EQ(readWith(chunkBytes), whole) << chunkBytes;
    }
}

class Fuzz : public testing::TestWithParam<std::string_view> {};

/// A crash, a sanitizer's report or any exception but `Error` fails it.
TEST_P(Fuzz, SeedsAreReadAndTheirMutantsAreReadOrRefused) {
    const FuzzTarget& target = fuzzTarget(GetParam());
    std::mt19937 random(1);
    const std::vector<std::string> seeds = target.prepare();
    for (const std::string& seed : seeds) {
        EXPECT_EQ(errorOf([&] { target.run(seed); }), "no error");
    }
    for (int round = 0; round < 60; ++round) {
        std::string bytes = seeds[random() % seeds.size()];
        for (auto edits = 1 + random() % 3; edits > 0; --edits) {
            const std::size_t at = random() % (bytes.size() + 1);
            const std::string inserted = random() % 2 == 0 ? std::string(1, static_cast<char>(random()))
                                                           : bytes.substr(random() % (bytes.size() + 1), random() % 9);
            bytes.replace(at, random() % 4 == 0 ? random() % 20 : inserted.size(), inserted);
        }
        EXPECT_NO_THROW(errorOf([&] { target.run(bytes); })) << "round " << round;
    }
}

INSTANTIATE_TEST_SUITE_P(Parsers, Fuzz, testing::ValuesIn(fuzzTargetNames()),
                         [](const auto& test) { return std::string(test.param); });

} // namespace
} // namespace wg::test
