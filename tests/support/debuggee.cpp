// Host code to debug. Usage: debuggee [crash|spin] [WORDS...]
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace {

struct Pair {
    int left;
    int right;
};

int accumulate(const int* values, int count) {
    const Pair bounds{0, count};
    int total = 0;
    for (int index = bounds.left; index < bounds.right; ++index) {
        total += values[index]; // the adding line
    }
    return total;
}

} // namespace

int main(int argc, char** argv) {
    const std::array<int, 5> values{1, 10, 100, 1000, 10000};
    const std::string_view mode = argc > 1 ? argv[1] : "";
    for (int word = 2; word < argc; ++word) {
        std::printf("[%s]", argv[word]);
    }
    const char* given = std::getenv("GIVEN");
    std::printf("[%s]\n", given == nullptr ? "" : given);
    std::printf("total %d\n", accumulate(values.data(), 5)); // the calling line
    while (mode == "spin") {
        usleep(1000);
    }
    return mode == "crash" ? accumulate(nullptr, 1) : 0; // the crashing call
}
