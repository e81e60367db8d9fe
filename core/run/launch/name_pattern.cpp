#include "core/run/launch/name_pattern.h"

#include "collector/spool/rank.h"
#include "core/base/error.h"
#include "core/base/this_process.h"

#include <algorithm>

namespace wg {

std::string expandNamePattern(std::string_view pattern, std::int64_t pid) {
    std::string name;
    for (std::string_view rest = pattern; !rest.empty();) {
        std::size_t taken = 2;
        if (!rest.starts_with('%') || rest.starts_with("%%")) {
            name += rest.front();
            taken = rest.starts_with('%') ? 2 : 1;
        } else if (rest.starts_with("%p")) {
            name += std::to_string(pid);
        } else if (rest.starts_with("%h")) {
            name += hostName();
        } else if (rest.starts_with("%q{") && rest.find('}') != std::string_view::npos) {
            taken = rest.find('}') + 1;
            const std::string variable(rest.substr(3, taken - 4));
            const char* value = std::getenv(variable.c_str());
            if (value == nullptr) {
                throw Error("'{}' needs the variable {}, which is not set.", pattern, variable);
            }
            name += value;
        } else {
            throw Error("In '{}', a % must begin %p, %h, %q{{VAR}} or %%.", pattern);
        }
        rest.remove_prefix(taken);
    }
    return name;
}

bool isNamePattern(std::string_view name) {
    return std::ranges::any_of(std::array{"%p", "%h", "%q{"},
                               [name](const char* mark) { return name.find(mark) != std::string_view::npos; });
}

void preferRankOfNamePattern(std::string_view pattern) {
    for (const char* variable : spool::kRankVariables) {
        if (pattern.find(fmt::format("%q{{{}}}", variable)) != std::string_view::npos) {
            setenv(spool::kNamingRankVariable, variable, 1);
            return;
        }
    }
}

} // namespace wg
