#pragma once

#include <exception>

namespace wg::collector {

/// `call` is `Hook`, except that no exception reaches the program.
template <auto Hook>
struct GuardedHook;

template <typename Result, typename... Arguments, Result (*Hook)(Arguments...)>
struct GuardedHook<Hook> {
    static Result call(Arguments... arguments) try { return Hook(arguments...); } catch (const std::exception&) {
        return Result();
    }
};

} // namespace wg::collector
