#pragma once

#include "core/model/entities.h"

#include <array>

namespace wg {

/// One numeric member, under the name that SQL and JSON give it.
template <typename T>
struct Field {
    std::string_view key;
    MaybeInt T::*member;
};

template <typename T>
struct Fields;

template <>
struct Fields<Launch> {
    static constexpr auto kAll = std::to_array<Field<Launch>>({
        {"grid_x", &Launch::gridX},
        {"grid_y", &Launch::gridY},
        {"grid_z", &Launch::gridZ},
        {"block_x", &Launch::blockX},
        {"block_y", &Launch::blockY},
        {"block_z", &Launch::blockZ},
        {"registers", &Launch::registers},
        {"static_shared_bytes", &Launch::staticSharedBytes},
        {"dynamic_shared_bytes", &Launch::dynamicSharedBytes},
        {"local_bytes_per_thread", &Launch::localBytesPerThread},
        {"cluster_x", &Launch::clusterX},
        {"cluster_y", &Launch::clusterY},
        {"cluster_z", &Launch::clusterZ},
        {"graph", &Launch::graph},
        {"graph_node", &Launch::graphNode},
    });
};

template <>
struct Fields<Transfer> {
    static constexpr auto kAll = std::to_array<Field<Transfer>>({
        {"direction", &Transfer::direction},
        {"source_kind", &Transfer::sourceKind},
        {"destination_kind", &Transfer::destinationKind},
        {"source_device", &Transfer::sourceDevice},
        {"destination_device", &Transfer::destinationDevice},
        {"graph", &Transfer::graph},
        {"graph_node", &Transfer::graphNode},
    });
};

template <>
struct Fields<Device> {
    static constexpr auto kAll = std::to_array<Field<Device>>({
        {"compute_major", &Device::computeMajor},
        {"compute_minor", &Device::computeMinor},
        {"multiprocessors", &Device::multiprocessors},
        {"memory_bytes", &Device::memoryBytes},
        {"memory_bandwidth_bytes_per_s", &Device::memoryBandwidthBytesPerS},
        {"l2_cache_bytes", &Device::l2CacheBytes},
        {"clock_khz", &Device::clockKhz},
        {"copy_engines", &Device::copyEngines},
        {"warp_size", &Device::warpSize},
        {"max_warps_per_sm", &Device::maxWarpsPerSm},
        {"max_blocks_per_sm", &Device::maxBlocksPerSm},
        {"registers_per_sm", &Device::registersPerSm},
        {"registers_per_block", &Device::registersPerBlock},
        {"shared_bytes_per_sm", &Device::sharedBytesPerSm},
        {"shared_bytes_per_block", &Device::sharedBytesPerBlock},
        {"max_threads_per_block", &Device::maxThreadsPerBlock},
    });
};

template <typename T>
struct FieldHash {
    std::size_t operator()(const T& record) const {
        std::uint64_t hash = 0;
        for (const auto& field : Fields<T>::kAll) {
            hash = (hash ^ static_cast<std::uint64_t>((record.*field.member).value_or(-1))) * 0x9E3779B97F4A7C15U;
        }
        return hash ^ (hash >> 32U);
    }
};

} // namespace wg
