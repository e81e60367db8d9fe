#pragma once

#include "core/base/error.h"
#include "core/storage/session.h"

#include <gmock/gmock.h>
#include <nlohmann/json_fwd.hpp>

namespace wg::test {

namespace fs = std::filesystem;
using testing::HasSubstr;

/// Runs each test in an empty folder of its own, with its own cache, settings and random seed.
void isolateEachTest();

std::string readFile(const fs::path& path);
void writeFile(const fs::path& path, std::string_view bytes);
/// The number of the first line that holds `text`.
int lineOf(const fs::path& path, std::string_view text);
/// The names in a folder, sorted.
std::vector<std::string> listing(const fs::path& folder = ".");

/// One of the programs or libraries that are built beside the tests.
fs::path testPart(std::string_view name);
fs::path sourceFolder();
/// Real recordings from `../shared/traces`, unpacked once; empty where that folder is absent.
fs::path sharedTraces();

struct Outcome {
    /// As a shell reports it.
    int status = 0;
    std::string out;
    std::string err;
};

Outcome runProgram(const std::vector<std::string>& words, const std::vector<std::string>& environment = {});
Outcome warpglass(std::vector<std::string> arguments, const std::vector<std::string>& environment = {});
/// Expects status 2, and one line on standard error that holds `reason`.
void expectRefusal(const std::vector<std::string>& arguments, const std::string& reason);
/// What `warpglass summary` gives; a failure fails the test.
nlohmann::json summaryOf(const fs::path& file);
/// The rows of a query as "a|b;c|d".
std::string query(const fs::path& session, const std::string& sql);
/// One column of the processes that have more than samples, since a shell or a short-lived child has those by chance.
std::string ofTracedProcesses(const fs::path& session, std::string_view column);
/// The codes of a session's warnings, as "a;b".
std::string warningsOf(const fs::path& session);

/// False if it has not come true within a minute.
bool eventually(const std::function<bool()>& condition);
/// The message of the `Error` that `action` throws, or "no error".
std::string errorOf(const std::function<void()>& action);

} // namespace wg::test
