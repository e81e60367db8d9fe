// Started by Warpglass, never by hand. Usage: wg-supervisor SOCKET PROGRAM [ARGS]
#include "core/run/supervisor/supervisor.h"

#include <cstdio>

int main(int argc, char** argv) try {
    const std::vector<std::string> words(argv, argv + argc);
    wg::supervisor::supervise(std::stoi(words.at(1)), {words.begin() + 2, words.end()});
    return 0;
} catch (const std::exception&) {
    std::fputs("wg-supervisor is a part of Warpglass. Use 'warpglass record'.\n", stderr);
    return 2;
}
