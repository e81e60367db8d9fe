// The library is preloaded into every process of the job, and stands in front of MPI's functions. It knows no MPI's
// ABI, and does nothing until one of them is called. Then it loads the collector, which does the recording.
#include "collector/mpi/functions.h"
#include "collector/mpi/preload/hidden_definition.h"
#include "collector/spool/mpi_records.h"

#include <dlfcn.h>

#include <atomic>
#include <cstdarg>
#include <cstddef>
#include <cstdlib>

namespace wg::collector::mpi {
namespace {

/// For a program that has no MPI, but found one of our symbols. No MPI takes it for success.
constexpr int kNoMpi = 16;

/// Where the calls of one function go. Threads that race to fill it in find the same.
struct Route {
    std::atomic<void*> definition = nullptr;
    std::atomic<Interceptor> interceptor = nullptr;
};

Interceptor loadInterceptor(const HiddenDefinition& definition) {
    const char* const path = std::getenv(spool::kMpiVariable);
    void* const collector = path != nullptr ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : nullptr;
    const auto observe = reinterpret_cast<Observer>(collector != nullptr ? dlsym(collector, kObserverName) : nullptr);
    const Interceptor interceptor = observe != nullptr ? observe(definition.scope, definition.address) : nullptr;
    dlerror();
    return interceptor;
}

int dispatch(Route& route, Function function, const char* name, const void* caller, Arguments& arguments) {
    void* definition = route.definition;
    if (definition == nullptr) {
        const HiddenDefinition found = findHiddenDefinition(name, caller);
        if (!found.isForAll) {
            return found.address != nullptr ? callWith(found.address, arguments) : kNoMpi;
        }
        route.interceptor = loadInterceptor(found);
        route.definition = definition = found.address;
    }
    const Interceptor interceptor = route.interceptor;
    return interceptor != nullptr ? interceptor(function, definition, arguments) : callWith(definition, arguments);
}

/// Passes a question on, or with no MPI answers it as for a process on its own.
int ask(std::atomic<void*>& known, const char* name, const void* caller, const Arguments& arguments, int* answer,
        int whenAlone) {
    void* definition = known;
    if (definition == nullptr) {
        const HiddenDefinition found = findHiddenDefinition(name, caller);
        definition = found.address;
        known = found.isForAll ? definition : nullptr;
    }
    if (definition != nullptr) {
        return callWith(definition, arguments);
    }
    *answer = whenAlone;
    return 0;
}

} // namespace
} // namespace wg::collector::mpi

using namespace wg::collector::mpi;

// NOLINTBEGIN(readability-identifier-naming)
#pragma GCC visibility push(default)

// On x86-64 and aarch64, integers and pointers reach a variadic function as they do any other.
#define WG_INTERPOSE(name, argumentCount, ...)                                                                         \
    extern "C" int MPI_##name(Word first, ...) {                                                                       \
        static constinit Route route;                                                                                  \
        Arguments arguments{first};                                                                                    \
        va_list list;                                                                                                  \
        va_start(list, first);                                                                                         \
        for (int index = 1; index < (argumentCount); ++index) {                                                        \
            arguments[static_cast<std::size_t>(index)] = va_arg(list, Word);                                           \
        }                                                                                                              \
        va_end(list);                                                                                                  \
        return dispatch(route, Function::name, "MPI_" #name, __builtin_return_address(0), arguments);                  \
    }
WG_MPI_FUNCTIONS(WG_INTERPOSE)

// These are not recorded. A program that takes our `MPI_Init` for a sign of MPI goes on to call them unchecked.
#define WG_ANSWER_STATE(name)                                                                                          \
    extern "C" int name(int* flag) {                                                                                   \
        static constinit std::atomic<void*> known = nullptr;                                                           \
        return ask(known, #name, __builtin_return_address(0), {reinterpret_cast<Word>(flag)}, flag, 0);                \
    }
WG_ANSWER_STATE(MPI_Initialized)
WG_ANSWER_STATE(MPI_Finalized)

#define WG_ANSWER_OF_COMMUNICATOR(name, whenAlone)                                                                     \
    extern "C" int name(Word comm, int* answer) {                                                                      \
        static constinit std::atomic<void*> known = nullptr;                                                           \
        return ask(known, #name, __builtin_return_address(0), {comm, reinterpret_cast<Word>(answer)}, answer,          \
                   whenAlone);                                                                                         \
    }
WG_ANSWER_OF_COMMUNICATOR(MPI_Comm_rank, 0)
WG_ANSWER_OF_COMMUNICATOR(MPI_Comm_size, 1)

#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)
