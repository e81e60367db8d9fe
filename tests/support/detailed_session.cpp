#include "tests/support/detailed_session.h"

#include "core/base/files.h"
#include "core/model/cpu_sample.h"
#include "core/storage/session_writer.h"

namespace wg::test {
namespace {

Arguments argumentsOf(std::initializer_list<Argument> list) {
    Arguments arguments;
    for (const Argument& argument : list) {
        arguments.add(argument.key, argument.value);
    }
    return arguments;
}

} // namespace

void writeDetailedSession(const std::filesystem::path& path) {
    using namespace std::string_view_literals;
    const TempFolder scratch = TempFolder::inSystemTemp();
    SessionWriter writer(path, {.scratchFolder = scratch.path()});
    writer.info().source = "simulation";
    writer.info().simulated = true;
    const ProcessId process = writer.addProcess({.pid = 42, .command = "train"});
    const auto event = [&](EventKind kind, std::string_view name, TimeSpan span, const Track& track) {
        return Event{.kind = kind, .span = span, .track = writer.track(track), .name = writer.name(kind, name)};
    };
    const Track forward{.process = process, .thread = 5};
    const Track backward{.process = process, .thread = 6};
    const SourceFrame script{.function = "train", .file = "train.py", .line = 12, .language = Language::Python};
    const auto stackOf = [&](const std::string& function) {
        return writer.stack(std::array{SourceFrame{.function = function, .module = "/lib/libm.so"}, script});
    };

    writer.add(event(EventKind::Range, "step", {1000, 101'000}, forward), argumentsOf({{"payload", std::int64_t{7}}}));
    const auto product = writer.add(event(EventKind::Operator, "aten::mm", {5000, 30'000}, forward),
                                    argumentsOf({{"Input Dims", JsonText{"[[141, 512],\n [512, 8]]"}},
                                                 {"note", "<b>\"é\"</b>"sv},
                                                 {"alpha", 2.0},
                                                 {"id", std::int64_t{-9'007'199'254'740'993}},
                                                 {"finished", JsonText{"true"}},
                                                 {"parent", {}}}));
    writer.add(event(EventKind::LibraryCall, "cublasSgemm", {8000, 25'000}, {process, 5, "cublas"}));
    Event call = event(EventKind::RuntimeCall, "cudaLaunchKernel", {10'000, 15'000}, forward);
    call.correlation = 1;
    writer.add(call);
    writer.addCallStack({.process = process, .correlation = 1, .stack = stackOf("launch")});
    Event kernel = event(EventKind::Kernel, "gemm", {20'000, 60'000},
                         {.process = process, .device = 0, .context = 1, .stream = 7});
    kernel.correlation = 1;
    writer.add(kernel, argumentsOf({{"In msg nelems", std::int64_t{1024}}}));

    const auto gradient = writer.add(event(EventKind::Operator, "MmBackward0", {70'000, 80'000}, backward));
    writer.addLink({.from = *product, .to = *gradient, .kind = "fwdbwd"});
    Event wait = event(EventKind::LibraryCall, "poll", {82'000, 99'000}, {process, 6, "os"});
    wait.stack = stackOf("poll");
    writer.add(wait);

    const auto addSample = [&](std::int64_t ns, const std::string& function, MaybeInt state) {
        Event sample = event(EventKind::CpuSample, function, {ns, ns}, forward);
        sample.stack = stackOf(function);
        sample.value = state;
        writer.add(sample);
    };
    addSample(40'000, "exp", indexOf(ThreadState::Running));
    addSample(50'000, "exp", indexOf(ThreadState::Waiting));
    addSample(90'000, "log", {});

    writer.add({.kind = EventKind::Counter,
                .span = {30'000, 30'000},
                .track = writer.track({.process = process, .device = 0}),
                .name = writer.name(EventKind::Counter, "SM Active", "%"),
                .value = std::bit_cast<std::int64_t>(37.5)},
               argumentsOf({{"Addr", std::int64_t{4096}}}));
    writer.finish(ignoreProgress);
}

} // namespace wg::test
