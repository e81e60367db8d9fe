#pragma once

#include <cupti.h>

#include <cstddef>
#include <cstdint>

// What a scripted program tells the stand-in CUPTI, in place of a driver. The stand-in never ships.
extern "C" {

/// Queues a record, if its kind is enabled. One that `isFinished` is not comes only with a forced flush.
void standInRecord(const void* record, std::size_t bytes, bool isFinished);
/// Calls the subscriber, if it enabled this callback.
void standInCallback(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data);
void standInDrop(std::size_t records);
/// Between the callbacks of a launch.
void standInKernelRan();
void standInModule(const char* cubin, std::size_t bytes);
void standInContextDestroyed();
/// By the clock that the subscriber registered.
std::uint64_t standInNow();
}
