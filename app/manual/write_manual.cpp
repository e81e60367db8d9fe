// Writes the man page and the shells' completions from the commands' own definitions, so that they cannot go stale.
// Usage: write-manual MAN_PAGE BASH_SCRIPT ZSH_SCRIPT
#include "app/cli/commands.h"
#include "core/base/text.h"

#include <fmt/format.h>

namespace wg::cli {
namespace {

std::vector<const CLI::App*> listedCommands(const CLI::App& program) {
    return program.get_subcommands([](const CLI::App* command) { return !command->get_group().empty(); });
}

std::vector<const CLI::Option*> listedOptions(const CLI::App& command) {
    return command.get_options([](const CLI::Option* option) { return !option->get_group().empty(); });
}

/// Empty for a positional argument.
std::vector<std::string> flagsOf(const CLI::Option& option) {
    std::vector<std::string> flags;
    for (const auto& [dashes, names] : {std::pair("-", option.get_snames()), {"--", option.get_lnames()}}) {
        for (const std::string& name : names) {
            flags.push_back(dashes + name);
        }
    }
    return flags;
}

/// With spaces between them, or empty if the value is free. CLI11 tells them only as "TEXT:{a,b}".
std::string choicesOf(const CLI::Option& option) {
    const std::string type = option.get_type_name();
    const std::size_t start = type.find('{');
    return start == std::string::npos ? "" : replaced(type.substr(start + 1, type.find('}') - start - 1), ",", " ");
}

std::string asRoff(const std::string& text) {
    const std::string escaped = replaced(replaced(replaced(text, "\\", "\\e"), "-", "\\-"), "'", "\\(aq");
    return "\\&" + replaced(escaped, "\n", "\n.br\n\\&");
}

std::string manPage(const CLI::App& program) {
    std::string page = ".TH WARPGLASS 1 \"\" \"Warpglass " WARPGLASS_VERSION "\"\n.ad l\n.nh\n"
                       ".SH NAME\nwarpglass \\- a visual profiler for CUDA\n"
                       ".SH SYNOPSIS\n.B warpglass\n[\\fICOMMAND\\fR] [\\fIOPTIONS\\fR]\n";
    page += fmt::format(".SH DESCRIPTION\n{}\n.PP\n{}\n.SH COMMANDS\n", asRoff(program.get_description()),
                        asRoff(program.get_footer()));
    for (const CLI::App* command : listedCommands(program)) {
        page += fmt::format(".SS {}{}\n{}.\n", command->get_name(),
                            command->get_prefix_command() ? asRoff(" [OPTIONS] -- PROGRAM [ARGS]") : "",
                            asRoff(command->get_description()));
        for (const CLI::Option* option : listedOptions(*command)) {
            const std::string flags = fmt::to_string(fmt::join(flagsOf(*option), ", "));
            const std::string choices = replaced(choicesOf(*option), " ", " | ");
            if (option != command->get_help_ptr()) {
                page += fmt::format(".TP\n\\fB{}\\fR {}\n{}\n", asRoff(flags.empty() ? option->get_name() : flags),
                                    flags.empty() || option->get_expected_min() == 0 ? ""
                                    : choices.empty()                                ? "\\fIVALUE\\fR"
                                                                                     : asRoff(choices),
                                    asRoff(option->get_description()));
            }
        }
        page += fmt::format(".PP\n{}\n", asRoff(command->get_footer()));
    }
    return page + ".SH EXIT STATUS\n0 is success, 1 a failed gate or check, and 2 bad usage or input.\n"
                  "\\fBrecord\\fR and \\fBnvprof\\fR exit with the status of the program.\n"
                  ".SH SEE ALSO\nThe manual, in \\fIshare/doc/warpglass\\fR of the installation.\n";
}

std::string bashCompletion(const CLI::App& program) {
    std::string names = "--help --version";
    std::string cases;
    for (const CLI::App* command : listedCommands(program)) {
        names += ' ' + command->get_name();
        std::string flags;
        for (const CLI::Option* option : listedOptions(*command)) {
            for (const std::string& flag : flagsOf(*option)) {
                flags += ' ' + flag;
                if (const std::string choices = choicesOf(*option); !choices.empty()) {
                    cases += fmt::format("    {},{},*) words='{}' ;;\n", command->get_name(), flag, choices);
                }
            }
        }
        cases += fmt::format("    {},*,-*) words='{}' ;;\n", command->get_name(), flags);
    }
    return fmt::format(R"(_warpglass() {{
    local words=
    COMPREPLY=()
    if [[ $3 == -- ]]; then
        mapfile -t COMPREPLY < <(compgen -c -- "$2")
        compopt -o filenames 2>/dev/null
        return
    fi
    [[ " ${{COMP_WORDS[*]:0:COMP_CWORD}} " != *" -- "* ]] || return 0
    ((COMP_CWORD > 1)) || words='{}'
    case ${{COMP_WORDS[1]}},$3,$2 in
{}    esac
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F _warpglass warpglass
)",
                       names, cases);
}

std::string asZshHelp(std::string text) {
    for (const std::string special : {"\\", "[", "]", ":"}) {
        text = replaced(text, special, fmt::format("\\{}", special));
    }
    return replaced(replaced(text, "\n", " "), "'", "'\\''");
}

std::string zshCompletion(const CLI::App& program) {
    std::string names;
    std::string cases;
    for (const CLI::App* command : listedCommands(program)) {
        names += fmt::format("    '{}:{}'\n", command->get_name(), asZshHelp(command->get_description()));
        cases += fmt::format("{}) _arguments -S", command->get_name());
        for (const CLI::Option* option : listedOptions(*command)) {
            const std::string choices = choicesOf(*option);
            for (const std::string& flag : flagsOf(*option)) {
                cases += fmt::format(" \\\n    '*{}[{}]{}'", flag, asZshHelp(option->get_description()),
                                     option->get_expected_min() == 0 ? ""
                                     : choices.empty()               ? ": :_files"
                                                                     : ": :(" + choices + ')');
            }
        }
        cases += command->get_prefix_command() ? " '*::program:_normal' ;;\n" : " '*:file:_files' ;;\n";
    }
    return fmt::format("#compdef warpglass\nlocal -a names=(\n{})\n"
                       "if ((CURRENT == 2)); then\n    _describe command names\n    return\nfi\n"
                       "shift words\n((CURRENT--))\ncase $words[1] in\n{}esac\n",
                       names, cases);
}

} // namespace
} // namespace wg::cli

int main(int argc, char** argv) try {
    const std::vector<std::string> files(argv + 1, argv + argc);
    CLI::App program;
    const std::vector<wg::cli::Action> actions = wg::cli::defineAll(program);
    for (std::size_t index = 0; const auto text : {wg::cli::manPage, wg::cli::bashCompletion, wg::cli::zshCompletion}) {
        std::ofstream file(files.at(index++));
        file.exceptions(std::ios::failbit | std::ios::badbit);
        file << text(program) << std::flush;
    }
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
