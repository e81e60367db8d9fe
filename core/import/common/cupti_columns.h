#pragma once

#include "core/import/common/cupti_events.h"
#include "core/import/common/foreign_table.h"

// nvprof and Nsight Systems both name their columns after the fields of CUPTI's records.
namespace wg {

inline Columns joined(Columns first, const Columns& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

inline const Columns kWorkColumns{"start", "end", "deviceId", "contextId", "streamId", "correlationId"};
/// These two are in the order of `Fields<T>`.
inline const Columns kLaunchColumns{"gridX",
                                    "gridY",
                                    "gridZ",
                                    "blockX",
                                    "blockY",
                                    "blockZ",
                                    "registersPerThread",
                                    "staticSharedMemory",
                                    "dynamicSharedMemory",
                                    "localMemoryPerThread",
                                    "clusterX",
                                    "clusterY",
                                    "clusterZ",
                                    "graphId",
                                    "graphNodeId"};
inline const Columns kMemcpyColumns{"copyKind",    "srcKind", "dstKind",    "srcDeviceId",
                                    "dstDeviceId", "graphId", "graphNodeId"};

/// From `kWorkColumns`, which come first.
inline GpuWork readGpuWork(const ForeignRow& row) {
    return {row.span(), row.uint32(2), row.uint32(3), row.uint32(4), row.uint32(5)};
}

} // namespace wg
