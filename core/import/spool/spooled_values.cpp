#include "core/import/spool/spooled_values.h"

#include "collector/spool/values.h"
#include "core/base/json.h"

#include <fmt/format.h>

#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>

namespace wg {
namespace {

using spool::ValueForm;

constexpr std::string_view kKeyOfUnnamedValue = "payload";

std::string numberedKey(std::string_view key, std::size_t valuesBefore) {
    return fmt::format("{} #{}", key, valuesBefore + 1);
}

/// Neither SQLite nor JSON has every real number.
Json payloadReal(double number) {
    return std::isfinite(number) ? Json(number) : Json(fmt::format("{}", number));
}

/// By its shortest digits, so that 0.1f reads as 0.1.
Json payloadFloat(float number) {
    const std::string digits = fmt::format("{}", number);
    double wide = number;
    std::from_chars(digits.data(), digits.data() + digits.size(), wide);
    return payloadReal(wide);
}

double fromHalfPrecision(std::uint16_t bits) {
    constexpr int kFractionBits = 10;
    constexpr int kLargestExponent = 31;
    constexpr int kBias = 15;
    const int fraction = bits & ((1 << kFractionBits) - 1);
    const int exponent = (bits >> kFractionBits) & kLargestExponent;
    const int significand = exponent == 0 ? fraction : fraction + (1 << kFractionBits);
    double magnitude = std::ldexp(significand, std::max(exponent, 1) - kBias - kFractionBits);
    if (exponent == kLargestExponent) {
        magnitude = fraction == 0 ? HUGE_VAL : std::nan("");
    }
    return static_cast<std::int16_t>(bits) < 0 ? -magnitude : magnitude;
}

/// An integer that SQLite cannot hold is text, which keeps its digits. `unit` has 1 to 16 bytes.
std::optional<Json> payloadNumber(ValueForm form, std::string_view unit) {
    constexpr std::int64_t kLargest = std::numeric_limits<std::int64_t>::max();
    __uint128_t bits = 0;
    std::memcpy(&bits, unit.data(), unit.size());
    switch (form) {
    case ValueForm::Unsigned:
        return bits <= kLargest ? Json(static_cast<std::int64_t>(bits)) : Json(fmt::format("{}", bits));
    case ValueForm::Signed: {
        const std::size_t spareBits = 8 * (sizeof(bits) - unit.size());
        const __int128_t number = static_cast<__int128_t>(bits << spareBits) >> spareBits;
        const auto narrow = static_cast<std::int64_t>(number);
        return narrow == number ? Json(narrow) : Json(fmt::format("{}", number));
    }
    case ValueForm::Address: return Json(fmt::format("{:#x}", bits));
    case ValueForm::BFloat16: return payloadReal(std::bit_cast<float>(static_cast<std::uint32_t>(bits << 16U)));
    case ValueForm::Real:
        switch (unit.size()) {
        case sizeof(std::uint16_t): return payloadReal(fromHalfPrecision(static_cast<std::uint16_t>(bits)));
        case sizeof(float): return payloadFloat(std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
        case sizeof(double): return payloadReal(std::bit_cast<double>(static_cast<std::uint64_t>(bits)));
        default: return std::nullopt;
        }
    default: return std::nullopt;
    }
}

std::optional<Json> payloadNumbers(const spool::ValueHeader& header, std::string_view data) {
    if (header.unitBytes == 0 || header.unitBytes > sizeof(__uint128_t) || data.size() % header.unitBytes != 0) {
        return std::nullopt;
    }
    if (header.isArray == 0) {
        return data.size() == header.unitBytes ? payloadNumber(header.form, data) : std::nullopt;
    }
    Json list = Json::array();
    for (; !data.empty(); data.remove_prefix(header.unitBytes)) {
        std::optional<Json> number = payloadNumber(header.form, data.substr(0, header.unitBytes));
        if (!number) {
            return std::nullopt;
        }
        list.push_back(std::move(*number));
    }
    return list;
}

Json payloadBytes(std::string_view data) {
    std::string digits;
    for (const char byte : data) {
        fmt::format_to(std::back_inserter(digits), "{:02x}", static_cast<unsigned char>(byte));
    }
    return digits;
}

/// What gives nothing has met damage.
class SpooledValueParser {
public:
    struct Item {
        spool::ValueHeader header;
        std::string_view key;
        std::string_view data;
    };

    explicit SpooledValueParser(std::string_view bytes) : m_rest(bytes) {}

    [[nodiscard]] bool isAtEnd() const { return m_rest.empty(); }

    std::optional<Item> takeItem() {
        spool::ValueHeader header;
        if (m_rest.size() < sizeof(header)) {
            return std::nullopt;
        }
        std::memcpy(static_cast<void*>(&header), m_rest.data(), sizeof(header));
        const std::string_view body = m_rest.substr(sizeof(header));
        const std::size_t bodyBytes = std::size_t{header.keyBytes} + header.dataBytes;
        if (body.size() < bodyBytes) {
            return std::nullopt;
        }
        m_rest = body.substr(bodyBytes);
        return Item{.header = header,
                    .key = header.keyBytes == 0 ? kKeyOfUnnamedValue : body.substr(0, header.keyBytes),
                    .data = body.substr(header.keyBytes, header.dataBytes)};
    }

    /// Takes its members too.
    std::optional<Json> takeValueOf(const Item& item, int depth) {
        switch (item.header.form) {
        case ValueForm::Null: return Json();
        case ValueForm::Text: return Json(item.data);
        case ValueForm::Bytes: return payloadBytes(item.data);
        case ValueForm::List: return takeMembers(Json::array(), depth + 1);
        case ValueForm::Object: return takeMembers(Json::object(), depth + 1);
        default: return payloadNumbers(item.header, item.data);
        }
    }

private:
    std::optional<Json> takeMembers(Json container, int depth) {
        if (depth > spool::kMaxValueDepth) {
            return std::nullopt;
        }
        while (const std::optional<Item> item = takeItem()) {
            if (item->header.form == ValueForm::End) {
                return container;
            }
            std::optional<Json> member = takeValueOf(*item, depth);
            if (!member) {
                break;
            }
            if (container.is_array()) {
                container.push_back(std::move(*member));
            } else {
                const std::string key(item->key);
                container[container.contains(key) ? numberedKey(key, container.size()) : key] = std::move(*member);
            }
        }
        return std::nullopt;
    }

    std::string_view m_rest;
};

void addPayloadValue(std::string_view key, const Json& value, Arguments& arguments) {
    if (value.is_number_integer()) {
        addUnderFreeKey(key, value.get<std::int64_t>(), arguments);
    } else if (value.is_number()) {
        addUnderFreeKey(key, value.get<double>(), arguments);
    } else if (value.is_string()) {
        addUnderFreeKey(key, std::string_view(value.get_ref<const std::string&>()), arguments);
    } else if (value.is_null()) {
        addUnderFreeKey(key, std::monostate(), arguments);
    } else {
        addUnderFreeKey(key, JsonText{dump(value, -1)}, arguments);
    }
}

} // namespace

bool addSpooledValues(std::string_view bytes, Arguments& arguments) {
    for (SpooledValueParser parser(bytes); !parser.isAtEnd();) {
        const std::optional<SpooledValueParser::Item> item = parser.takeItem();
        const std::optional<Json> value = item ? parser.takeValueOf(*item, 0) : std::nullopt;
        if (!value) {
            return false;
        }
        addPayloadValue(item->key, *value, arguments);
    }
    return true;
}

void addUnderFreeKey(std::string_view key, const ArgumentValue& value, Arguments& arguments) {
    if (arguments.find(key)) {
        arguments.add(numberedKey(key, arguments.size()), value);
    } else {
        arguments.add(key, value);
    }
}

} // namespace wg
