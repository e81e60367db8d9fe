// Where the preloaded library's calls enter the collector.
#include "collector/inject/capture_windows.h"
#include "collector/inject/prepare_process.h"
#include "collector/mpi/call.h"
#include "collector/mpi/call_log.h"
#include "collector/mpi/functions.h"
#include "collector/mpi/handlers.h"
#include "collector/mpi/large_counts.h"

#include <dlfcn.h>

#include <array>
#include <bit>
#include <cstddef>
#include <exception>
#include <new>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

namespace wg::collector::mpi {
namespace {

/// Set before the interceptor is handed out, and never destroyed.
ProcessState* processState = nullptr;
thread_local bool isInsideMpi = false;

/// An error handler of the program's may throw through the call.
class InsideMpi {
public:
    InsideMpi() { isInsideMpi = true; }
    InsideMpi(const InsideMpi&) = delete;
    ~InsideMpi() { isInsideMpi = false; }
};

template <typename Parameter>
Parameter decoded(const Library& library, Word argument) {
    if constexpr (std::is_enum_v<Parameter>) {
        return library.handleIn<Parameter>(argument);
    } else if constexpr (std::is_pointer_v<Parameter>) {
        return std::bit_cast<Parameter>(argument);
    } else if constexpr (std::is_same_v<Parameter, int>) {
        return static_cast<int>(argument);
    } else {
        return Unread();
    }
}

template <typename... Parameters>
void handleWith(void (*handler)(Call&, Parameters...), Call& call, const Arguments& arguments) {
    [&]<std::size_t... Index>(std::index_sequence<Index...>) {
        handler(call, decoded<Parameters>(call.library(), arguments[Index])...);
    }
    (std::index_sequence_for<Parameters...>());
}

struct Entry {
    Signature signature;
    void (*handle)(Call&, const Arguments&);
};

#define WG_ENTRY(name, argumentCount, handler, form)                                                                   \
    Entry{{"MPI_" #name, argumentCount, Form::form},                                                                   \
          [](Call& call, const Arguments& arguments) { handleWith(handler, call, arguments); }},
constexpr std::array kEntries{WG_MPI_FUNCTIONS(WG_ENTRY)};

int intercept(Function function, void* definition, Arguments& arguments) {
    // What MPI, another tool or a callback calls meanwhile is part of the outer call.
    if (isInsideMpi) {
        return callWith(definition, arguments);
    }
    const InsideMpi inside;
    const Entry& entry = kEntries[static_cast<std::size_t>(function)];
    std::optional<Call> call;
    try {
        entry.handle(call.emplace(*processState, entry.signature, definition, arguments), arguments);
        call->finish();
    } catch (const std::bad_alloc&) {
        // That costs the record, not the call. One that came out of the call itself is the program's.
        if (!call || !call->hasBegun()) {
            return callWith(definition, arguments);
        }
        if (!call->hasReturned()) {
            throw;
        }
    }
    return call->result();
}

/// Null, with a note for the session, if the MPI is not one that we know.
ProcessState* startObserving(void* scope, void* definition) {
    CallLog::prepareForForks();
    // Now, since a fork during its construction would leave the child waiting for it.
    CaptureWindows::ofProcess();
    const std::optional<Library> library = Library::find(scope);
    if (!library) {
        Dl_info place{.dli_fname = "an unnamed library"};
        dladdr(definition, &place);
        CallLog::ofProcess().write({.shortfall = spool::MpiShortfall::UnknownAbi}, place.dli_fname);
        return nullptr;
    }
    const std::string user = library->hasLargeCounts() ? findUserOfLargeCounts() : "";
    CallLog::ofProcess().write(
        {.shortfall = user.empty() ? spool::MpiShortfall::None : spool::MpiShortfall::LargeCounts}, user);
    return new ProcessState{.library = *library};
}

} // namespace
} // namespace wg::collector::mpi

using namespace wg::collector::mpi;

/// The `Observer`, called before the first use of each function.
extern "C" [[gnu::visibility("default")]] Interceptor warpglassObserveMpi(void* scope, void* definition) try {
    static const bool isObserved = [&] {
        processState = wg::collector::prepareProcess() ? startObserving(scope, definition) : nullptr;
        return processState != nullptr;
    }();
    return isObserved ? intercept : nullptr;
} catch (const std::exception&) {
    return nullptr;
}
