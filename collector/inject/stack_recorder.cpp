#include "collector/inject/stack_recorder.h"

#include "collector/spool/own_python.h"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>
#include <unwind.h>

#include <filesystem>
#include <utility>

namespace wg::collector {
namespace {

constexpr std::size_t kMaxFrames = 512;
/// Forgetting known stacks only writes some of them twice, and keeps the program's memory flat.
constexpr std::size_t kMaxRememberedStacks = 10'000;

std::string programPath() {
    std::error_code ignored;
    return std::filesystem::read_symlink("/proc/self/exe", ignored);
}

struct Caller {
    std::uintptr_t returnAddress = 0;
    std::uint64_t stackPointer = 0;
};

std::vector<Caller> callersOfThread() {
    std::vector<Caller> callers;
    callers.reserve(kMaxFrames);
    _Unwind_Backtrace(
        [](_Unwind_Context* context, void* data) {
            auto& found = *static_cast<std::vector<Caller>*>(data);
            found.push_back({_Unwind_GetIP(context), _Unwind_GetCFA(context)});
            return found.size() < kMaxFrames ? _URC_NO_REASON : _URC_END_OF_STACK;
        },
        &callers);
    return callers;
}

} // namespace

StackRecorder::StackRecorder(SpoolFile& file) : m_programPath(programPath()), m_writer(file) {
    m_memory.begin(getpid());
    if (const auto layout = spool::pythonLayoutOf(m_memory, spool::ownPythonSymbols())) {
        m_python.emplace(*layout, spool::addressOf(&PyCode_Type));
    }
}

std::vector<StackRecorder::Frame> StackRecorder::framesOf(const auto& native) {
    std::array<spool::RawPythonFrame, spool::kMostPythonFrames> room;
    std::span<spool::RawPythonFrame> python;
    if (m_python) {
        m_memory.begin(gettid());
        python = spool::readOwnPythonFrames(m_memory, m_python->layout(), room);
    }
    std::vector<Frame> frames;
    spool::interleave(
        native, python, [&](const Caller& caller) { frames.emplace_back(caller.returnAddress, nullptr); },
        [&](const spool::RawPythonFrame& frame) {
            if (const auto function = m_python->functionAt(m_memory, frame.code)) {
                frames.emplace_back(function->lineAt(frame.bytecodeOffset), function);
            }
        });
    return frames;
}

void StackRecorder::noteLaunch(std::uint32_t correlation) {
    // A runtime call shares its correlation with the driver call inside it.
    thread_local std::uint32_t lastCorrelation = 0;
    if (std::exchange(lastCorrelation, correlation) == correlation) {
        return;
    }
    const std::vector<Caller> callers = callersOfThread();
    std::unique_lock lock(m_mutex);
    const std::vector<Frame> frames = framesOf(callers);
    if (m_stacks.size() >= kMaxRememberedStacks) {
        m_stacks.clear();
    }
    // A stack is known by the first launch that had it.
    const auto [known, isNew] = m_stacks.try_emplace(frames, correlation);
    m_writer.write(spool::LaunchStack{correlation, known->second});
    lock.unlock();
    for (const Frame& frame : std::span(frames).first(isNew ? frames.size() : 0)) {
        writeFrame(correlation, frame);
    }
}

void StackRecorder::writeFrame(std::uint32_t stack, const Frame& frame) {
    const auto& [addressOrLine, function] = frame;
    if (function) {
        const std::lock_guard lock(m_mutex);
        m_writer.write(spool::PythonStackFrame{stack, static_cast<std::uint32_t>(addressOrLine)}, function->name + '\0',
                       function->file);
        return;
    }
    Dl_info symbol{};
    link_map* module = nullptr;
    // Not under our lock: it takes the loader's, whose holder may be launching from a constructor.
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    if (dladdr1(reinterpret_cast<void*>(addressOrLine), &symbol, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP) !=
        0) {
        std::error_code ignored;
        const std::string path =
            *module->l_name == '\0' ? m_programPath : std::filesystem::absolute(module->l_name, ignored).string();
        const std::lock_guard lock(m_mutex);
        // One byte back lies in the call itself, and so on its line.
        m_writer.write(spool::StackFrame{addressOrLine - module->l_addr - 1, stack}, path);
    }
}

} // namespace wg::collector
