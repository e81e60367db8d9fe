#include "app/cli/commands.h"
#include "app/cli/page_options.h"
#include "app/cli/report_console.h"
#include "core/analysis/collectives/alignment.h"
#include "core/analysis/compare/wording.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/text_file.h"
#include "core/model/kernel_names.h"
#include "core/model/time_text.h"
#include "core/output/page/compare_page.h"
#include "core/output/report/compare_report.h"

namespace wg::cli {
namespace {

struct LimitWords {
    std::string from;
    std::string to;
    std::string range;
    std::string warmUp;
};

struct CompareFlags {
    std::vector<std::string> files;
    Both<std::vector<std::string>> sideFiles;
    LimitWords limits;
    Both<LimitWords> sideLimits;
    ReportFormat format = ReportFormat::Table;
    std::string basis = "auto";
    std::string levels;
    std::vector<std::string> pairs;
    MaybeReal gatePercent;
    MaybeReal leastEffectPercent;
    std::uint32_t maxRows = 12;
    CompareOptions compare;
    PageOptions page;
};

Limits limitsOf(const CompareFlags& options, std::size_t side) {
    const auto word = [&](std::string LimitWords::*member) {
        const std::string& own = options.sideLimits[side].*member;
        return own.empty() ? options.limits.*member : own;
    };
    Limits limits{parseTimeRange(word(&LimitWords::from), word(&LimitWords::to)), word(&LimitWords::range)};
    limits.setWarmUp(word(&LimitWords::warmUp));
    return limits;
}

CompareOptions compareOptionsOf(const CompareFlags& options) {
    const auto share = [](MaybeReal percent) { return percent ? MaybeReal(*percent / 100) : std::nullopt; };
    CompareOptions compare = options.compare;
    compare.gate = share(options.gatePercent);
    compare.leastEffect = share(options.leastEffectPercent);
    for (const std::string& pair : options.pairs) {
        const std::vector<std::string> names = split(pair, '=');
        if (names.size() != 2) {
            throw Error("--pair takes BASE=NEW, the names of two kernels, not '{}'.", pair);
        }
        compare.pairing.pairs.push_back({names[0], names[1]});
    }
    return compare;
}

Both<std::vector<std::string>> filesOf(const CompareFlags& options) {
    const auto& [base, next] = options.sideFiles;
    if (options.files.size() == 2 && base.empty() && next.empty()) {
        return {std::vector{options.files[0]}, std::vector{options.files[1]}};
    }
    if (!options.files.empty() || base.empty() || next.empty()) {
        throw Error("Name two files, as in 'warpglass compare A B', or several runs of each version with --base A... "
                    "--new B...");
    }
    return options.sideFiles;
}

int gateStatus(const Comparison& comparison, double gatePercent) {
    switch (applyGate(comparison, gatePercent / 100)) {
    case GateResult::Passed: return 0;
    case GateResult::Regressed:
        std::cerr << fmt::format(
            "warpglass: The gate failed: {} changed by {}, and --fail-on-regression allows {:g}%.\n",
            printable(comparison.subject), formatChange(comparison.judged.share()), gatePercent);
        return kExitCheckFailed;
    case GateResult::Broken: break;
    }
    const auto broken = std::ranges::find_if(comparison.caveats, &Caveat::failsGate);
    std::cerr << "warpglass: The gate cannot pass. "
              << printable(broken != comparison.caveats.end() ? broken->message : comparison.obstacle) << '\n';
    return kExitBadInput;
}

/// Whether --by names levels of the tree. A kernel or range that is called just so comes first.
bool namesLevels(const std::string& by, const Sides& sides) {
    const auto isLevel = [](const std::string& word) {
        return std::ranges::count(operators::kLevels, trimmed(word)) > 0;
    };
    const auto hasThatName = [&](const std::vector<RunProfile>& runs) {
        return std::ranges::any_of(runs.front().session->catalog.names, [&](const Name& name) {
            return summaryGroupOf(name.kind) &&
                   (name.stem() == by || name.brief == by || bareKernelName(name.full) == by);
        });
    };
    return std::ranges::all_of(split(by, ','), isLevel) && std::ranges::none_of(sides.runs, hasThatName);
}

Comparison printComparison(const CompareFlags& options) {
    const Both<std::vector<std::string>> files = filesOf(options);
    for (const std::vector<std::string>& side : files) {
        options.page.check({side.begin(), side.end()});
    }
    CompareOptions compareOptions = compareOptionsOf(options);
    operators::Levels levels = options.levels.empty() ? operators::Levels() : operators::parseLevels(options.levels);
    ReportConsole console;
    Both<SideRequest> requests{SideRequest{{}, limitsOf(options, kBase)}, SideRequest{{}, limitsOf(options, kNext)}};
    for (const std::size_t side : {kBase, kNext}) {
        for (const std::string& file : files[side]) {
            requests[side].runs.push_back(openWithClocks({file}, collectives::Clocks::Aligned, console.progress()));
        }
    }
    const Basis basis = options.basis == "run"         ? Basis::Run
                        : options.basis == "iteration" ? Basis::Iteration
                                                       : Basis::Automatic;
    const auto sides = std::make_shared<const Sides>(readSides(requests, basis, console.progress()));
    if (levels.empty() && namesLevels(compareOptions.by, *sides)) {
        levels = operators::parseLevels(std::exchange(compareOptions.by, ""));
    }
    Comparison comparison = compare(sides, compareOptions);
    if (!levels.empty()) {
        comparison.tree = treeChangesOf(*sides, levels, comparison.leastEffect, console.progress());
    }
    if (!options.page.file.empty()) {
        writeTextFile(options.page.file, options.page.force, [&](std::ostream& out) {
            writeComparisonPage(out, comparison, options.maxRows);
            console.throwIfCancelled();
        });
    }
    console.print([&](std::ostream& out) { writeComparison(out, comparison, options.format, options.maxRows); });
    return comparison;
}

int run(const CompareFlags& options) {
    const Comparison comparison = printComparison(options);
    if (!isForPeople(options.format)) {
        for (const Caveat& caveat : comparison.caveats) {
            std::cerr << "warning: " << printable(caveat.message) << '\n';
        }
    }
    return options.gatePercent ? gateStatus(comparison, *options.gatePercent) : 0;
}

void addLimitOptions(CLI::App& command, const std::string& prefix, LimitWords& words) {
    const auto add = [&](const std::string& name, std::string& value, const std::string& help) {
        // An empty group hides the twins of each side; the footer tells of them.
        command.add_option("--" + prefix + name, value, help)->group(prefix.empty() ? "Part of each run" : "");
    };
    add("from", words.from, "Start at this time, such as 1.5s or 200ms");
    add("to", words.to, "End at this time");
    add("range", words.range, "Only NVTX ranges of this name, and the GPU work that they launched");
    add("warm-up", words.warmUp,
        "Skip this many iterations. With a unit, as in 200ms, skip that long after the first GPU work");
}

} // namespace

Action defineCompare(CLI::App& command) {
    const auto options = std::make_shared<CompareFlags>();
    const CLI::Validator percent(
        [](const std::string& text) {
            double value = 0;
            return CLI::detail::lexical_cast(text, value) && value >= 0 && value <= 1e6
                       ? ""
                       : "'" + text + "' is not a percentage, such as 5";
        },
        "PERCENT");
    command.description("Say what changed between two sessions, and whether it is more than noise");
    command.footer(
        "To limit only one side, put base- or new- before the option, as in --base-from or --new-range.\n\n"
        "Examples:\n  warpglass compare before.wgdb after.wgdb --html change.html\n"
        "  warpglass compare --base main-*.wgdb --new branch-*.wgdb --fail-on-regression 3 --format markdown\n"
        "  warpglass compare a.wgdb b.sqlite --range step --warm-up 2 --by gemm\n"
        "  warpglass compare before.json after.json --by module,operator");
    command.add_option("FILE", options->files, "The base and the new session, or any files that can be imported");
    command.add_option("--base", options->sideFiles[kBase], "Runs of the old version, which is called the base");
    command.add_option("--new", options->sideFiles[kNext], "Runs of the new version");
    addFormatOption(command, options->format);
    options->page.addTo(command);
    command.add_option("--top", options->maxRows, "Rows in each table; 0 for all (default: 12). CSV and JSON have all");
    command.add_option("--by", options->compare.by,
                       "The time that decides the verdict: wall (default), gpu, kernels, or the name of a kernel or "
                       "range. It also takes the levels of --tree");
    command
        .add_option("--tree", options->levels,
                    "Show the changes by these levels of 'warpglass tree', such as layer,operator")
        ->type_name("LEVEL,...");
    command
        .add_option("--fail-on-regression", options->gatePercent,
                    "Exit with 1 if the new version is slower by more than this percentage of the base's time, and "
                    "with 2 if a run failed or the two cannot be compared")
        ->check(percent);
    command
        .add_option(
            "--min-effect", options->leastEffectPercent,
            "Ignore changes below this percentage of the base's time (default: 1 with repeated runs, 5 without)")
        ->check(percent);
    command
        .add_option(
            "--per", options->basis,
            "Compare whole runs or iterations (default: iterations, if the runs made different numbers of them)")
        ->check(CLI::IsMember({"auto", "run", "iteration"}));
    command
        .add_option("--pair", options->pairs,
                    "Compare two kernels whose names differ, given as BASE=NEW; may be repeated")
        ->allow_extra_args(false);
    command.add_flag("--pair-suggested", options->compare.pairing.takesSuggestions,
                     "Match all the kernels that seem to have been renamed");
    command
        .add_option("--unpair", options->compare.pairing.unpaired,
                    "Do not match this kernel with one of the other side; may be repeated")
        ->allow_extra_args(false);
    addLimitOptions(command, "", options->limits);
    addLimitOptions(command, "base-", options->sideLimits[kBase]);
    addLimitOptions(command, "new-", options->sideLimits[kNext]);
    return [options] { return run(*options); };
}

} // namespace wg::cli
