#include "core/import/common/pytorch_nvtx.h"

#include <array>
#include <charconv>

namespace wg {
namespace {

constexpr std::string_view kFieldSeparator = ", ";
/// A list that differs for every call, and so would cost a set of arguments each.
constexpr std::string_view kInputIds = "input_op_ids";
constexpr auto kPyTorchKeys = std::to_array<std::string_view>({"seq", "stashed seq", "op_id", "sizes", kInputIds});

/// Takes ", KEY = " off the text. The first versions wrote no blanks around the sign.
std::optional<std::string_view> takeFieldKey(std::string_view& text) {
    if (!text.starts_with(kFieldSeparator)) {
        return std::nullopt;
    }
    const std::string_view field = text.substr(kFieldSeparator.size());
    for (const std::string_view key : kPyTorchKeys) {
        for (const std::string_view sign : {" = ", "="}) {
            if (field.starts_with(key) && field.substr(key.size()).starts_with(sign)) {
                text = field.substr(key.size() + sign.size());
                return key;
            }
        }
    }
    return std::nullopt;
}

/// Takes a whole number, or a list in brackets.
std::optional<ArgumentValue> takeFieldValue(std::string_view& text) {
    if (text.starts_with('[')) {
        std::size_t depth = 0;
        for (std::size_t at = 0; at < text.size(); ++at) {
            depth += text[at] == '[' ? 1 : 0;
            if (text[at] == ']' && --depth == 0) {
                const JsonText list{text.substr(0, at + 1)};
                text.remove_prefix(at + 1);
                return list;
            }
        }
        return std::nullopt;
    }
    std::int64_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    text.remove_prefix(static_cast<std::size_t>(end - text.data()));
    return error == std::errc() ? std::optional<ArgumentValue>(number) : std::nullopt;
}

} // namespace

std::string_view splitPyTorchNvtx(std::string_view text, Arguments& arguments) {
    std::size_t nameBytes = text.find(kFieldSeparator, 1);
    for (; nameBytes != std::string_view::npos; nameBytes = text.find(kFieldSeparator, nameBytes + 1)) {
        if (std::string_view rest = text.substr(nameBytes); takeFieldKey(rest)) {
            break;
        }
    }
    if (nameBytes == std::string_view::npos) {
        return text;
    }
    Arguments fields;
    for (std::string_view rest = text.substr(nameBytes); !rest.empty();) {
        const std::optional<std::string_view> key = takeFieldKey(rest);
        const std::optional<ArgumentValue> value = key ? takeFieldValue(rest) : std::nullopt;
        if (!value) {
            return text;
        }
        if (key != kInputIds) {
            fields.add(*key, *value);
        }
    }
    arguments.append(fields);
    return text.substr(0, nameBytes);
}

} // namespace wg
