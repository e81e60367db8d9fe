#include "tests/support/harness.h"

#include "core/base/child_process.h"
#include "core/import/open.h"
#include "core/storage/query.h"

#include <nlohmann/json.hpp>

#include <fstream>
#include <thread>

namespace wg::test {
namespace {

class Isolation : public testing::EmptyTestEventListener {
    void OnTestStart(const testing::TestInfo& /*test*/) override {
        const fs::path root = m_root.emplace(TempFolder::inSystemTemp()).path();
        for (const char* variable : {"XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"}) {
            setenv(variable, (root / variable).c_str(), 1);
        }
        fs::create_directory(root / "work");
        fs::current_path(root / "work");
    }
    void OnTestEnd(const testing::TestInfo& /*test*/) override {
        fs::current_path("/");
        m_root.reset();
    }

    std::optional<TempFolder> m_root;
};

} // namespace

void isolateEachTest() {
    setenv("RC_PARAMS", "seed=1 max_success=40", 0);
    testing::UnitTest::GetInstance()->listeners().Append(new Isolation);
}

std::string readFile(const fs::path& path) {
    std::ostringstream bytes;
    bytes << std::ifstream(path, std::ios::binary).rdbuf();
    return bytes.str();
}

void writeFile(const fs::path& path, std::string_view bytes) {
    std::ofstream(path, std::ios::binary) << bytes;
}

int lineOf(const fs::path& path, std::string_view text) {
    const std::string all = readFile(path);
    return 1 + static_cast<int>(std::ranges::count(all.substr(0, all.find(text)), '\n'));
}

bool eventually(const std::function<bool()>& condition) {
    for (const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1); !condition();) {
        if (std::chrono::steady_clock::now() > deadline) {
            return false;
        }
        std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
    return true;
}

std::vector<std::string> listing(const fs::path& folder) {
    std::vector<std::string> names;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
        names.push_back(entry.path().filename());
    }
    std::ranges::sort(names);
    return names;
}

fs::path testPart(std::string_view name) {
    return fs::read_symlink("/proc/self/exe").parent_path() / name;
}

fs::path sourceFolder() {
    const char* folder = std::getenv("WARPGLASS_SOURCE_DIR");
    return folder != nullptr ? folder : testPart("../..");
}

fs::path sharedTraces() {
    const fs::path packed = sourceFolder() / "../shared/traces";
    fs::path unpacked = testPart("real-traces");
    if (!fs::exists(packed / "traces.tar.xz")) {
        return {};
    }
    if (!fs::exists(unpacked)) {
        // Tests run side by side, so the folder appears whole or not at all.
        const TempFolder staging = TempFolder::beside(unpacked);
        for (const char* name : {"traces.tar.xz", "more-traces.tar.xz"}) {
            EXPECT_EQ(runProgram({"tar", "-xf", packed / name, "-C", staging.path()}).status, 0);
        }
        fs::copy_file(packed / "expected.json", staging.path() / "expected.json");
        std::error_code lostTheRace;
        fs::rename(staging.path(), unpacked, lostTheRace);
    }
    return unpacked;
}

Outcome runProgram(const std::vector<std::string>& words, const std::vector<std::string>& environment) {
    const TempFolder folder = TempFolder::inSystemTemp();
    Command command{"/bin/sh",
                    {"sh", "-c", R"(exec "$@" 2>"$0")", folder.path() / "err"},
                    environmentWith(environment),
                    {},
                    folder.path() / "out"};
    command.arguments.insert(command.arguments.end(), words.begin(), words.end());
    const int status = ChildProcess(command).wait().asShellStatus();
    return {status, readFile(folder.path() / "out"), readFile(folder.path() / "err")};
}

Outcome warpglass(std::vector<std::string> arguments, const std::vector<std::string>& environment) {
    arguments.insert(arguments.begin(), testPart("../bin/warpglass"));
    return runProgram(arguments, environment);
}

void expectRefusal(const std::vector<std::string>& arguments, const std::string& reason) {
    const Outcome outcome = warpglass(arguments);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, HasSubstr(reason));
    EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1) << outcome.err;
}

nlohmann::json summaryOf(const fs::path& file) {
    const Outcome outcome = warpglass({"summary", file, "--format", "json"});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return nlohmann::json::parse(outcome.out);
}

std::string query(const fs::path& session, const std::string& sql) {
    const Database database(session, Database::Mode::Read);
    std::string rows;
    const char* separator = "";
    Query result(database, sql);
    for (auto row = result.next(); row; row = result.next(), separator = ";") {
        for (const Cell& cell : *row) {
            rows.append(std::exchange(separator, "|")).append(textOf(cell));
        }
    }
    return rows;
}

std::string ofTracedProcesses(const fs::path& session, std::string_view column) {
    return query(session, fmt::format("SELECT {} FROM processes WHERE process NOT IN (SELECT process FROM samples) OR "
                                      "process IN (SELECT process FROM ranges UNION SELECT process FROM open_ranges "
                                      "UNION SELECT process FROM marks UNION SELECT process FROM api_calls)",
                                      column));
}

std::string warningsOf(const fs::path& session) {
    return query(openSession(session, ignoreProgress)->storePath,
                 "SELECT code FROM diagnostics WHERE severity = 'warning' ORDER BY code");
}

std::string errorOf(const std::function<void()>& action) try {
    action();
    return "no error";
} catch (const Error& error) {
    return error.what();
}

} // namespace wg::test
