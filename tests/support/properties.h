#pragma once

#include "core/base/text.h"
#include "tests/support/sample_sessions.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <numeric>

namespace wg::test {

/// Inside a property: a number from 0 up to `limit`, which shrinks if the property fails.
template <typename Number>
Number pickBelow(Number limit) {
    return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<Number>(0, limit));
}

/// Checks a property on seeded sessions. RC_PARAMS chooses another seed or more rounds.
inline void forRandomSessions(const std::function<void(const SampleSession&, SessionReader&)>& property) {
    EXPECT_TRUE(rc::check([&] {
        const auto seed = *rc::gen::noShrink(rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint32_t>()));
        const SampleSession sample = randomSession(seed, 1 + pickBelow(std::size_t{300}));
        SessionReader reader(sample.session);
        property(sample, reader);
    }));
}

} // namespace wg::test
