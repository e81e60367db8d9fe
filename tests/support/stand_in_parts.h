#pragma once

#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <string_view>

// What the parts of the stand-in CUPTI share.

#define REAL(name) reinterpret_cast<decltype(&::name)>(dlsym(realCupti(), #name))

inline void require(bool holds, const char* rule) {
    if (!holds) {
        std::fprintf(stderr, "stand-in CUPTI: %s\n", rule);
        std::abort();
    }
}

inline void* realCupti() {
    static void* const library = dlopen(std::getenv("STAND_IN_REAL_CUPTI"), RTLD_NOW | RTLD_LOCAL);
    require(library != nullptr, "the real library must load");
    return library;
}

inline bool hasFault(std::string_view fault) {
    const char* chosen = std::getenv("STAND_IN_FAULT");
    return chosen != nullptr && chosen == fault;
}
