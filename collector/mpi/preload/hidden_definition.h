#pragma once

namespace wg::collector::mpi {

struct HiddenDefinition {
    /// Null if the process has none.
    void* address = nullptr;
    /// A handle for `dlsym`.
    void* scope = nullptr;
    /// Whether it may serve every later caller. A library's private stand-in for MPI, as serial solvers have, must not
    /// take the place of a real one.
    bool isForAll = false;
};

/// What the code at `caller` would have reached by `name`, were this library not preloaded.
HiddenDefinition findHiddenDefinition(const char* name, const void* caller);

} // namespace wg::collector::mpi
