#pragma once

#include "collector/spool/format.h"

#include <optional>
#include <string>

/// What the NVTX calls record. Each thread writes to its own blocks of the spool.
namespace wg::collector::nvtx {

/// Domains and registered strings last as long as the process, so their addresses serve as NVTX's handles.
struct Domain {
    std::uint32_t id = 0;
    std::string name;
};

/// What an event says beyond its name and colour.
struct Details {
    std::uint32_t category = 0;
    std::uint32_t lostValues = 0;
    /// As spool/values.h lays them out.
    std::string_view values;
};

/// At the end of a range, a text renames it.
struct Message {
    std::string_view text;
    std::optional<std::uint32_t> argb;
    /// Null for the many events that have none.
    const Details* details = nullptr;
};

/// Sets up thread exit and fork handling. Call it before anything else here.
void initialize();

const Domain& defaultDomain();
/// From the handle that NVTX passes, which is null for the default domain.
inline const Domain& domainOf(const void* handle) {
    return handle == nullptr ? defaultDomain() : *static_cast<const Domain*>(handle);
}
const Domain& domainNamed(std::string_view name);
const std::string& registerString(std::string_view text);
/// Null unless the handle came from `registerString`.
const std::string* findRegisteredString(std::uintptr_t handle);

void mark(const Domain& domain, const Message& message);
/// These two return the range's depth from 0, or a negative number if there is no range to pop.
int push(const Domain& domain, const Message& message);
int pop(const Domain& domain, const Message& message = {});
std::uint64_t start(const Domain& domain, const Message& message);
void end(const Domain& domain, std::uint64_t range, const Message& message = {});
/// Events that bring their own timestamps are not recorded, and the user should know.
void noteDeferredEvents();

void nameCategory(const Domain& domain, std::uint32_t category, std::string_view name);
void nameThread(std::uint32_t thread, std::string_view name);
void nameStream(std::uint32_t stream, std::string_view name);

} // namespace wg::collector::nvtx
