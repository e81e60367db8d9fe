#pragma once

#include "collector/spool/memory_cache.h"
#include "collector/spool/python_frames.h"

// The interpreter of this process, if it had one when our library was loaded. Otherwise these are all null.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
[[gnu::weak, gnu::visibility("default")]] extern const char _PyRuntime;
[[gnu::weak, gnu::visibility("default")]] extern const char Py_Version;
[[gnu::weak, gnu::visibility("default")]] extern const char PyCode_Type;
[[gnu::weak, gnu::visibility("default")]] void PyIter_Send();
/// It only reads a thread-local value, and needs no GIL.
[[gnu::weak, gnu::visibility("default")]] void* PyGILState_GetThisThreadState();
}
// NOLINTEND(readability-identifier-naming)

namespace wg::spool {

inline PythonSymbols ownPythonSymbols() {
    return {.runtime = addressOf(&_PyRuntime),
            .version = addressOf(&Py_Version),
            .iterSend = reinterpret_cast<std::uintptr_t>(&PyIter_Send)};
}

/// Of the calling thread.
template <typename Memory>
std::span<RawPythonFrame> readOwnPythonFrames(Memory& memory, const PythonLayout& layout,
                                              std::span<RawPythonFrame> room) {
    const void* state = PyGILState_GetThisThreadState();
    return state == nullptr ? room.first(0) : readPythonFrames(memory, layout, addressOf(state), room);
}

} // namespace wg::spool
