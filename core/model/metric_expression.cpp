#include "core/model/metric_expression.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

namespace wg {
namespace {

/// A missing value is NaN, which every operator passes on.
class Evaluator {
public:
    Evaluator(std::string_view text, const CounterLookup& valueOf) : m_rest(text), m_valueOf(valueOf) {}

    double whole() {
        const double value = sum();
        require(m_rest.empty());
        return value;
    }

private:
    static void require(bool isWellFormed) {
        if (!isWellFormed) {
            throw std::logic_error("A metric's expression is malformed.");
        }
    }

    bool take(char sign) {
        m_rest.remove_prefix(std::min(m_rest.find_first_not_of(' '), m_rest.size()));
        const bool isThere = m_rest.starts_with(sign);
        m_rest.remove_prefix(isThere ? 1 : 0);
        return isThere;
    }

    double sum() {
        for (double value = product();;) {
            if (take('+')) {
                value += product();
            } else if (take('-')) {
                value -= product();
            } else {
                return value;
            }
        }
    }

    double product() {
        for (double value = operand();;) {
            if (take('*')) {
                value *= operand();
            } else if (take('/')) {
                value /= operand();
            } else {
                return value;
            }
        }
    }

    double operand() {
        if (take('(')) {
            const double value = sum();
            require(take(')'));
            return value;
        }
        const std::string_view word = m_rest.substr(0, m_rest.find_first_of(" +-*/()"));
        require(!word.empty());
        m_rest.remove_prefix(word.size());
        return word.front() <= '9' ? std::stoi(std::string(word))
                                   : m_valueOf(word).value_or(std::numeric_limits<double>::quiet_NaN());
    }

    std::string_view m_rest;
    const CounterLookup& m_valueOf;
};

} // namespace

std::optional<double> evaluate(std::string_view expression, const CounterLookup& valueOf) {
    const double value = Evaluator(expression, valueOf).whole();
    return std::isfinite(value) ? std::optional(value) : std::nullopt;
}

std::vector<std::string> countersIn(std::string_view expression) {
    std::vector<std::string> names;
    evaluate(expression, [&](std::string_view name) {
        names.emplace_back(name);
        return std::optional<double>();
    });
    return names;
}

} // namespace wg
