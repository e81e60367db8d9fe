// libFuzzer's entry points. Usage: WARPGLASS_FUZZ=TARGET warpglass-fuzz /ABSOLUTE/CORPUS [libFuzzer's flags]
// Without that variable it lists the targets.
#include "tests/fuzz/targets.h"
#include "tests/support/harness.h"

#include <iostream>

namespace {

const wg::test::FuzzTarget* target = nullptr;

} // namespace

// NOLINTNEXTLINE(readability-non-const-parameter)
extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** argv) {
    namespace fs = std::filesystem;
    const char* name = std::getenv("WARPGLASS_FUZZ");
    if (name == nullptr) {
        std::ranges::copy(wg::test::fuzzTargetNames(), std::ostream_iterator<std::string_view>(std::cout, "\n"));
        std::exit(0);
    }
    static const wg::TempFolder scratch = wg::TempFolder::inSystemTemp();
    fs::current_path(scratch.path());
    target = &wg::test::fuzzTarget(name);
    const fs::path corpus = (*argv)[1];
    for (int number = 0; const std::string& seed : target->prepare()) {
        if (fs::is_directory(corpus)) {
            wg::test::writeFile(corpus / fmt::format("seed-{}", number++), seed);
        }
    }
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
    target->run({data, data + size});
    return 0;
} catch (const wg::Error&) {
    return 0;
}
