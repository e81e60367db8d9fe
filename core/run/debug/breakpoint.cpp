#include "core/run/debug/breakpoint.h"

#include "core/base/regex.h"
#include "core/base/text.h"

#include <fmt/core.h>
#include <span>

namespace wg::debug {

std::string Breakpoint::describeBinding() const {
    switch (binding) {
    case Binding::Bound: return "Bound";
    case Binding::Moved: return fmt::format("Moved to line {}: its own has no code that is loaded", actual.line);
    case Binding::Waiting: return "Not bound: it has no code, or none that is loaded yet";
    case Binding::BadCondition: return "Not active: its condition means nothing in the code loaded so far";
    }
    return {};
}

void Breakpoint::update(const MiValue& description) {
    number = description["number"].number();
    condition = description["cond"].text;
    hits = description["times"].number();
    const std::vector<MiValue>& several = description["locations"].members;
    binding = description["addr"].text == "<PENDING>" ? Binding::Waiting : Binding::BadCondition;
    // A kernel's line is first bound to its host stub, and gains its real place when the kernel is loaded.
    for (const MiValue& location : several.empty() ? std::span(&description, 1) : std::span(several)) {
        if (binding != Binding::Waiting && binding != Binding::Bound && location["enabled"].text != "N") {
            actual = {location["fullname"].text, location["line"].number(), location["func"].text};
            binding = wanted.line == 0 || wanted.line == actual.line ? Binding::Bound : Binding::Moved;
        }
    }
    if (wanted == Spot()) {
        wanted.function = description["original-location"].text + description["what"].text;
    }
}

std::optional<std::string> coordinatesOf(std::string_view text) {
    static const Regex form(R"(^\(? *0*(\d{1,10}) *(?:, *0*(\d{1,10}) *)?(?:, *0*(\d{1,10}) *)?\)?$)");
    const std::vector<std::string> parts = form.capture(trimmed(text));
    const auto axis = [&](std::size_t number) { return parts[number].empty() ? "0" : parts[number]; };
    return parts.empty() ? std::nullopt : std::optional(fmt::format("({},{},{})", axis(1), axis(2), axis(3)));
}

std::optional<std::string> threadCondition(std::string_view block, std::string_view thread) {
    std::string condition;
    for (const auto& [name, text] : {std::pair("blockIdx", block), {"threadIdx", thread}}) {
        const std::optional<std::string> coordinates = coordinatesOf(text);
        if (!coordinates) {
            return std::nullopt;
        }
        for (char axis = 'x'; const std::string& value : split(coordinates->substr(1, coordinates->size() - 2), ',')) {
            condition += fmt::format("{}{}.{} == {}", condition.empty() ? "" : " && ", name, axis++, value);
        }
    }
    return condition;
}

} // namespace wg::debug
