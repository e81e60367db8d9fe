#include "app/cli/command_line.h"

#include "app/cli/commands.h"
#include "core/base/error.h"

#include <cstring>

namespace wg::cli {

int runCommandLine(std::vector<std::string> words) {
    const std::string name = words.empty() ? "open" : words.front();
    const auto* const entry =
        std::ranges::find_if(kCommands, [&](const CommandEntry& command) { return name == command.name; });
    if (entry == kCommands.end() && !name.starts_with('-')) {
        throw Error(
            "'{}' is not a command. To open a file, run 'warpglass open FILE'; for the rest, 'warpglass --help'.",
            name);
    }
    // A command gets a parser of its own, because CLI11 hands what follows "--" to the parent of a subcommand.
    CLI::App parser("", entry == kCommands.end() ? "warpglass" : "warpglass " + name);
    Action action = []() -> int { throw Error("The command must come first. See 'warpglass --help'."); };
    std::vector<Action> listed;
    if (entry == kCommands.end()) {
        listed = defineAll(parser);
    } else {
        action = entry->define(parser);
        words.erase(words.begin(), words.begin() + (words.empty() ? 0 : 1));
    }
    try {
        std::reverse(words.begin(), words.end());
        parser.parse(words);
    } catch (const CLI::Success& helpOrVersion) {
        return parser.exit(helpOrVersion);
    } catch (const CLI::ParseError& error) {
        throw Error("{}. See '{} --help'.", error.what(), parser.get_name());
    }
    const int status = action();
    if (!std::cout.flush()) {
        throw Error("Cannot write the report: {}.", std::strerror(errno));
    }
    return status;
}

} // namespace wg::cli
