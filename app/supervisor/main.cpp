// Started by Warpglass, never by hand. Usage: wg-supervisor SOCKET PROGRAM [ARGS]
#include "core/run/supervisor/supervisor.h"

#include <cstdio>

#ifdef __SANITIZE_ADDRESS__
/// The leak check runs in a child, which would be sampled as one of the program's.
extern "C" int __lsan_is_turned_off() {
    return 1;
}
#endif

int main(int argc, char** argv) try {
    const std::vector<std::string> words(argv, argv + argc);
    wg::supervisor::supervise(std::stoi(words.at(1)), {words.begin() + 2, words.end()});
    return 0;
} catch (const std::exception&) {
    std::fputs("wg-supervisor is a part of Warpglass. Use 'warpglass record'.\n", stderr);
    return 2;
}
