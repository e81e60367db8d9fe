// The measurements behind `./dev bench`; run.py calls it and takes the ratios. Results are JSON, in seconds.
#include "core/analysis/summary/range_summary.h"
#include "core/import/open.h"
#include "core/storage/event_list.h"
#include "tests/bench/frames.h"
#include "tests/bench/opening.h"
#include "tests/bench/stopwatch.h"
#include "tests/bench/synthetic_trace.h"

#include <iostream>
#include <map>
#include <random>

namespace wg::bench {
namespace {

const std::map<std::string, Shape> kShapes{{"usual", Shape::Usual},
                                           {"streams", Shape::ManyStreams},
                                           {"names", Shape::ManyNames},
                                           {"deep", Shape::DeepRanges},
                                           {"random", Shape::RandomOrder},
                                           {"spanning", Shape::Spanning},
                                           {"numbered", Shape::NumberedSteps},
                                           {"bare", Shape::BareLoop},
                                           {"tight", Shape::TightLoop}};

void timeQueries(const SessionPtr& session) {
    constexpr int kRounds = 200;
    SessionReader reader(session);
    std::mt19937_64 random;
    const auto below = [&](std::int64_t limit) {
        return std::uniform_int_distribution<std::int64_t>(0, limit - 1)(random);
    };
    Stopwatch ranges;
    Stopwatch searches;
    for (int round = 0; round < kRounds; ++round) {
        const std::int64_t a = below(session->index.wallNs);
        const std::int64_t b = below(session->index.wallNs);
        ranges.time([&] { summariseRange(reader, {std::min(a, b), std::max(a, b)}); });
        // Every other search has no match, which is the longest way.
        EventFilter filter{.names = std::vector<bool>(session->catalog.names.size())};
        filter.names[static_cast<std::size_t>(below(std::ssize(filter.names)))] = round % 2 == 0;
        searches.time([&] { findAllowed(reader, filter, reader.order().positionOf({a, a}, {}), Direction::Later); });
    }
    Stopwatch filtering;
    Stopwatch sorting;
    filtering.time([&] { EventList(reader, {.text = "memcpy"}).at(0); });
    sorting.time([&] { EventList(reader, {.order = EventOrder::Duration, .isDescending = true}).at(0); });
    fmt::print(R"({{"events": {}, "range": {}, "search": {}, "filter": {}, "sort": {}}})", session->index.events,
               ranges.percentile(95), searches.percentile(95), filtering.percentile(100), sorting.percentile(100));
}

int run(const std::vector<std::string>& words) {
    if (words.size() == 4 && words[0] == "generate") {
        writeSyntheticTrace(words[1], std::stoll(words[2]), kShapes.at(words[3]));
    } else if (words.size() == 3 && words[0] == "copy") {
        copyEventTables(words[1], words[2]);
    } else if (words.size() == 2 && words[0] == "open") {
        timeOpening(words[1]);
    } else if (words.size() == 2 && (words[0] == "queries" || words[0] == "frames")) {
        (words[0] == "queries" ? timeQueries : timeFrames)(openSession(words[1], ignoreProgress));
    } else {
        std::cerr << "Usage: warpglass-bench generate OUT EVENTS SHAPE | copy FROM TO | open FILE | queries FILE | "
                     "frames FILE\n";
        return 2;
    }
    return 0;
}

} // namespace
} // namespace wg::bench

int main(int argc, char** argv) {
    return wg::bench::run({argv + 1, argv + argc});
}
