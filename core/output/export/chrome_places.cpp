#include "core/output/export/chrome_places.h"

#include "core/model/cuda_terms.h"

#include <fmt/format.h>

namespace wg {
namespace {

/// `Kernel` stands for all work on a stream, and `Range` for all that a thread does.
EventKind familyOf(EventKind kind) {
    if (isGpuWork(kind)) {
        return EventKind::Kernel;
    }
    const bool isOfThread = traitsOf(traitsOf(kind).row).scope == RowScope::Track || kind == EventKind::Counter;
    return isOfThread ? EventKind::Range : kind;
}

Json metadata(std::string_view name, ChromePlaces::Place place, const Json& args) {
    return {{"ph", "M"}, {"name", name}, {"pid", place.pid}, {"tid", place.tid}, {"args", args}};
}

} // namespace

ChromePlaces::ChromePlaces(const Catalog& catalog, std::function<void(const Json&)> write)
    : m_catalog(catalog), m_write(std::move(write)) {
    for (const Process& process : catalog.processes) {
        m_write(metadata("process_name", {process.key},
                         {{"name", process.command.empty() ? kUnnamed : process.command},
                          {"of_process", process.key},
                          {"rank", jsonOf(process.rank)}}));
    }
}

std::int64_t ChromePlaces::pidOf(const Track& track) {
    const std::int64_t owner = m_catalog.process(track.process).key;
    if (!track.device) {
        return owner;
    }
    const auto [found, isNew] = m_gpuPids.try_emplace({track.process, *track.device});
    if (isNew) {
        found->second = ++m_lastMadeUpId;
        const std::string model = m_catalog.device(track.process, track.device).name;
        const std::string name =
            fmt::format("GPU {}{}{} (process {})", *track.device, model.empty() ? "" : " ", model, owner);
        m_write(metadata("process_name", {found->second},
                         {{"name", name}, {"of_process", owner}, {"of_device", *track.device}}));
    }
    return found->second;
}

std::string ChromePlaces::titleOf(const Event& event) const {
    const Track& track = m_catalog.track(event.track);
    switch (familyOf(event.kind)) {
    case EventKind::Sync: return track.stream ? fmt::format("Waits on stream {}", *track.stream) : "Waits";
    case EventKind::Migration: return "Migrations";
    case EventKind::Kernel: {
        const std::string name = m_catalog.stream(track.process, track.stream).name;
        return name.empty() ? fmt::format("Stream {}", track.stream.value_or(0)) : name;
    }
    case EventKind::Range:
        return track.domain.empty() ? m_catalog.threadName(track.process, track.thread) : track.domain;
    default: return std::string(traitsOf(event.kind).title);
    }
}

ChromePlaces::Place ChromePlaces::addPlace(const Event& event, std::size_t lane) {
    const Track& track = m_catalog.track(event.track);
    const EventKind family = familyOf(event.kind);
    MaybeInt ownId;
    if (family == EventKind::Kernel) {
        ownId = track.stream;
    } else if (family == EventKind::Range && track.domain.empty()) {
        ownId = track.thread;
    }
    const Place place{pidOf(track), lane == 0 && ownId >= 0 ? *ownId : ++m_lastMadeUpId};
    Json args{{"name", lane == 0 ? titleOf(event) : fmt::format("{} (overlap {})", titleOf(event), lane)}};
    if (family == EventKind::Range && track.thread && place.tid != track.thread) {
        args["of_thread"] = *track.thread;
        args["domain"] = track.domain;
    }
    if (family == EventKind::Kernel && track.stream) {
        const Stream stream = m_catalog.stream(track.process, track.stream);
        args["of_stream"] = *track.stream;
        args["stream_name"] = stream.name;
        args["is_default"] = stream.isDefault;
    }
    // Perfetto counts an empty name as a fault.
    if (!args["name"].get_ref<const std::string&>().empty() || args.contains("of_thread")) {
        m_write(metadata("thread_name", place, args));
    }
    return place;
}

ChromePlaces::Place ChromePlaces::placeOf(const Event& event) {
    Lanes& lanes = m_lanes[{event.track, familyOf(event.kind)}];
    const std::size_t lane = lanes.packing.add(event.span);
    if (lane == lanes.places.size()) {
        lanes.places.push_back(addPlace(event, lane));
    }
    return lanes.places[lane];
}

} // namespace wg
