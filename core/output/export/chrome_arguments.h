#pragma once

#include "core/base/text_map.h"
#include "core/model/arguments.h"
#include "core/output/table/text_buffer.h"

#include <string>
#include <vector>

namespace wg {

/// Writes arguments as the members of a JSON object. Most events differ from an earlier one only in their numbers, so
/// the text between the numbers is made once.
class ChromeArguments {
public:
    /// With commas between them, and no braces.
    void write(const Arguments& arguments, TextBuffer& out);

private:
    struct Pattern {
        struct Number {
            std::string textBefore;
            bool isReal = false;
        };

        std::vector<Number> numbers;
        std::string textAfter;
    };

    const Pattern& patternOf(const Arguments& arguments);

    /// By layout.
    TextMap<Pattern> m_patterns;
    std::size_t m_patternBytes = 0;
};

} // namespace wg
