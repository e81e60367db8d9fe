#include "core/model/kernel_names.h"
#include "core/run/launch/run_checks.h"
#include "tests/support/harness.h"
#include "tests/support/properties.h"

namespace wg::test {
namespace {

using testing::ElementsAre;

std::vector<std::string> labelsOf(const std::vector<std::string_view>& names) {
    return briefKernelNames(names);
}

TEST(KernelNames, ALoneKernelIsItsBareName) {
    EXPECT_THAT(labelsOf({"void cudnn::detail::implicit_convolve_sgemm<float, 128, 5>(int, float const*)",
                          "volta_sgemm_128x64_nn", "(anonymous namespace)::fill(float*)"}),
                ElementsAre("implicit_convolve_sgemm", "volta_sgemm_128x64_nn", "fill"));
}

TEST(KernelNames, NamesakesKeepWhatTellsThemApart) {
    const auto labels = labelsOf({"void at::native::map<4, at::native::AddFunctor<float> >(int)",
                                  "void at::native::map<4, at::native::MulFunctor<float> >(int)"});
    EXPECT_THAT(labels, ElementsAre(HasSubstr("AddFunctor"), HasSubstr("MulFunctor")));
    EXPECT_THAT(labels, testing::Each(testing::AllOf(testing::StartsWith("map<"), testing::Not(HasSubstr("native")))));
}

TEST(KernelNames, DifferentNamesNeverShareALabel) {
    EXPECT_TRUE(rc::check([] {
        const auto piece = rc::gen::element<std::string>("void ", "a", "b", "::", "<", ">", "(", ")", ", ",
                                                         "{lambda()#1}", "operator");
        const auto name =
            rc::gen::map(rc::gen::resize(12, rc::gen::nonEmpty(rc::gen::container<std::vector<std::string>>(piece))),
                         [](const std::vector<std::string>& pieces) {
                             return std::accumulate(pieces.begin(), pieces.end(), std::string());
                         });
        const auto names = *rc::gen::container<std::set<std::string>>(name);
        const std::vector<std::string> labels = labelsOf({names.begin(), names.end()});
        RC_ASSERT(std::set(labels.begin(), labels.end()).size() == names.size());
    }));
}

TEST(Text, ShellWordsSurviveQuotingAndSplitting) {
    EXPECT_TRUE(rc::check(
        [](const std::vector<std::string>& words) { RC_ASSERT(splitShellWords(shellWords(words)) == words); }));
    EXPECT_FALSE(splitShellWords("a 'b"));
}

TEST(Text, DurationsRoundIntoTheNextUnit) {
    EXPECT_EQ(formatDuration(999.0), "999 ns");
    EXPECT_EQ(formatDuration(999'999.0), "1.000 ms");
    EXPECT_EQ(formatDuration(47.7e9), "47.70 s");
}

} // namespace
} // namespace wg::test
