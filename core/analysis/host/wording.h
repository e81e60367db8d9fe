#pragma once

#include "core/model/entities.h"
#include "core/model/frame_origin.h"
#include "core/storage/tables/catalog.h"

namespace wg::host {

/// "Solver::step", without a C++ function's namespaces, types and parameters.
std::string nameOf(const SourceFrame& frame);
/// "preprocess (data.py:41)".
std::string titleOf(const SourceFrame& frame);
/// "log (train.py:9), sleeps".
std::string titleOf(const SourceFrame& frame, std::optional<Awaited> awaited);
/// Empty for code that does not wait.
std::string describeWait(std::optional<Awaited> awaited);
/// Whether a user who types `text` means this function: by its whole name, or without its class or parameters.
bool isCalled(const SourceFrame& frame, std::string_view text);
/// "pt_data_worker 4132", with its process where there are several.
std::string titleOf(const Catalog& catalog, ScopedId thread);

/// What to do for a session with no stacks.
inline constexpr std::string_view kHowToGetStacks =
    "Record it with --trace cpu, which is on by default; with Nsight Systems' --sample; or with torch.profiler's "
    "with_stack=True.";

} // namespace wg::host
