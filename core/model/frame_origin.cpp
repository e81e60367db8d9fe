#include "core/model/frame_origin.h"

#include "core/base/text.h"
#include "core/model/kernel_names.h"

#include <algorithm>
#include <vector>

namespace wg {
namespace {

/// PyTorch's profiler cuts the folders of `sys.path` off, and leaves only the top module to go by. Those of Python's
/// library that users also call their scripts, such as `test` and `profile`, are left out.
constexpr std::string_view kStandardModules =
    " _collections_abc _weakrefset abc argparse ast asyncio base64 bisect codecs collections concurrent contextlib "
    "contextvars copy copyreg csv ctypes dataclasses datetime decimal dis encodings enum fnmatch fractions functools "
    "genericpath glob gzip hashlib heapq http importlib inspect io json linecache logging multiprocessing numbers os "
    "pathlib pickle posixpath pprint queue random re runpy selectors shutil signal socket ssl statistics string "
    "subprocess tarfile tempfile textwrap threading tokenize traceback types typing unittest urllib uuid warnings "
    "weakref zipfile ";
constexpr std::string_view kKnownPackages =
    " PIL accelerate cv2 deepspeed diffusers einops lightning numpy pandas peft pytorch_lightning scipy sympy timm "
    "tokenizers torch torchaudio torchvision tqdm transformers triton typing_extensions vllm ";

bool hasTopModuleAmong(std::string_view file, std::string_view modules) {
    return modules.find(' ' + std::string(file.substr(0, file.find_first_of("/."))) + ' ') != std::string_view::npos;
}

bool isOfPackage(std::string_view file) {
    return holdsAny(file, {"/site-packages/", "/dist-packages/"}) || hasTopModuleAmong(file, kKnownPackages);
}

bool isInstalledPython(std::string_view file) {
    return isOfPackage(file) || holdsAny(file, {"/lib/python3.", "/lib64/python3.", "/lib/warpglass/"}) ||
           startsWithAny(file, {"<frozen", "<string>"}) || hasTopModuleAmong(file, kStandardModules);
}

bool isInstalledNative(const SourceFrame& frame) {
    // A shared library with no lines was seldom built by the user.
    const bool isBareLibrary = frame.file.empty() && frame.library().find(".so") != std::string_view::npos;
    // The examples stand for the user's programs, wherever they are installed.
    const bool isInSystemFolder =
        startsWithAny(frame.module, {"/usr/lib", "/lib/", "/lib64/", "/usr/local/cuda", "/opt/nvidia", "["}) &&
        !holdsAny(frame.module, {"/lib/warpglass/examples/"});
    return isBareLibrary || isInSystemFolder || isOfInterpreter(frame) ||
           holdsAny(frame.module, {"/site-packages/", "/dist-packages/", "/lib-dynload/"}) ||
           startsWithAny(
               frame.library(),
               {"libc.",       "libc-",   "libm.",    "libm-",    "ld-",       "libpthread", "libstdc++",
                "libgcc",      "libgomp", "libcuda",  "libcupti", "libcublas", "libcudnn",   "libnccl",
                "libnv",       "libmpi",  "libopen-", "libuc",    "libtorch",  "libc10",     "libToolsInjection",
                "libwarpglass"}) ||
           isInstalledHeader(frame.file) ||
           startsWithAny(frame.function, {"std::", "__", "_start", "libcudart_static_", "thrust::", "nvtx"}) ||
           holdsAny(frame.function.substr(0, frame.function.find_first_of("(<")), {" std::", " __gnu_cxx::"}) ||
           (frame.file.empty() && frame.function.starts_with("cuda"));
}

struct WaitSign {
    Awaited awaited;
    std::string_view words;
    /// Of a frame's function, without leading underscores, or of its library or file.
    std::vector<std::string_view> starts;
};

/// The most telling first: the GIL and MPI are waited for in the same calls as any lock or socket.
const std::vector<WaitSign>& waitSigns() {
    static const std::vector<WaitSign> signs{
        {Awaited::Gil, "waits for the GIL", {"take_gil", "PyEval_RestoreThread", "PyEval_AcquireThread"}},
        {Awaited::Batch, "waits for the DataLoader's workers", {"MultiProcessingDataLoaderIter.", "try_get_data"}},
        {Awaited::Ranks, "waits for other ranks", {"libmpi", "libnccl", "MPI_", "PMPI_"}},
        {Awaited::Gpu, "waits for the GPU's driver", {"libcuda."}},
        {Awaited::Sleep, "sleeps", {"clock_nanosleep", "nanosleep", "usleep", "sleep", "time_sleep"}},
        {Awaited::Child, "waits for a child process", {"wait4", "waitpid", "waitid"}},
        {Awaited::Message,
         "waits for a socket or a pipe",
         {"poll", "ppoll", "epoll_", "select", "pselect", "recv", "send", "accept", "connect"}},
        {Awaited::File,
         "waits for a file or a pipe",
         {"read", "pread", "write", "pwrite", "open", "fsync", "fdatasync", "close"}},
        {Awaited::Thread,
         "waits for a lock or another thread",
         {"pthread_", "sem_", "futex", "lll_lock", "std::thread::join", "std::condition_variable",
          "std::__atomic_futex", "libgomp"}},
        {Awaited::Unknown, "waits", {}}};
    return signs;
}

bool shows(const SourceFrame& frame, const WaitSign& sign) {
    const std::string_view function =
        std::string_view(frame.function).substr(std::min(frame.function.find_first_not_of('_'), frame.function.size()));
    // A function of the user's or of a package may be called `read` and do anything.
    const bool canTell = frame.language == Language::Python ? sign.awaited == Awaited::Batch : isInstalledNative(frame);
    return canTell && std::ranges::any_of(sign.starts, [&](std::string_view start) {
               return function.starts_with(start) || frame.library().starts_with(start);
           });
}

} // namespace

bool isOfInterpreter(const SourceFrame& frame) {
    return frame.language == Language::Native &&
           (frame.library() == "python" || startsWithAny(frame.library(), {"python3", "libpython"}));
}

bool isInstalledHeader(std::string_view file) {
    return holdsAny(file, {"/usr/include/", "/include/c++/", "/include/cuda", "/include/cccl/", "/include/crt/",
                           "/include/thrust/", "/include/cub/", "/include/nvtx3/", "/include/sm_", "/include/device_",
                           "/include/cooperative_groups", "/include/vector_types.h", "/include/vector_functions.h",
                           "-linux/include/", "cudafe1.stub"});
}

bool isUsers(const SourceFrame& frame) {
    return !frame.function.empty() &&
           (frame.language == Language::Python ? !frame.file.empty() && !isInstalledPython(frame.file)
                                               : !isInstalledNative(frame));
}

bool isModelCode(const SourceFrame& frame) {
    const bool isPyTorchs =
        startsWithAny(frame.file, {"torch/", "triton/"}) ||
        holdsAny(frame.file, {"-packages/torch/", "-packages/triton/", "/torchinductor_", "/inductor_cache/"});
    return !isPyTorchs && (isUsers(frame) || (frame.language == Language::Python && isOfPackage(frame.file)));
}

bool isKernelsHostSide(const SourceFrame& frame, const SourceFrame& callee) {
    if (callee.function.find("__device_stub_") == std::string::npos) {
        return false;
    }
    // The name must match, since a tail call may have removed that function and left its caller in its place.
    const std::string name(bareKernelName(frame.function));
    return bareKernelName(callee.function) == "__wrapper__device_stub_" + name ||
           callee.function.find(std::to_string(name.size()) + name) != std::string::npos;
}

std::optional<std::size_t> usersFrameOf(std::span<const SourceFrame> frames) {
    std::optional<std::size_t> withoutLine;
    for (std::size_t depth = 0; depth < frames.size(); ++depth) {
        if (!isUsers(frames[depth]) || (depth > 0 && isKernelsHostSide(frames[depth], frames[depth - 1]))) {
            continue;
        }
        if (frames[depth].line > 0) {
            return depth;
        }
        withoutLine = withoutLine.value_or(depth);
    }
    return withoutLine;
}

Awaited awaitedBy(std::span<const SourceFrame> frames) {
    const std::span<const SourceFrame> called = frames.first(usersFrameOf(frames).value_or(frames.size()));
    const auto sign = std::ranges::find_if(waitSigns(), [&](const WaitSign& each) {
        return std::ranges::any_of(called, [&](const SourceFrame& frame) { return shows(frame, each); });
    });
    return sign == waitSigns().end() ? Awaited::Unknown : sign->awaited;
}

std::string_view describe(Awaited awaited) {
    return std::ranges::find(waitSigns(), awaited, &WaitSign::awaited)->words;
}

} // namespace wg
