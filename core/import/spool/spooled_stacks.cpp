#include "core/import/spool/spooled_stacks.h"

#include "core/base/text.h"
#include "core/import/common/launch_frames.h"
#include "core/model/frame_origin.h"

namespace wg {
namespace {

/// Leaves the user's launch on top. Above it are CUDA, and a host stub that bears the kernel's own name.
void dropLaunchMachinery(std::vector<SourceFrame>& frames, const KernelNames& kernels) {
    dropUpToLauncher(frames, frames.rend() - std::find_if(frames.rbegin(), frames.rend(), isLaunchMachinery), kernels);
}

} // namespace

void SpooledStacks::take(const spool::Record& record) {
    if (record.type == spool::RecordType::LaunchStack) {
        const auto launch = record.as<spool::LaunchStack>();
        m_writer.addCallStack({.process = m_process, .correlation = launch.correlation, .stack = idOf(launch.stack)});
    } else if (record.type == spool::RecordType::StackFrame) {
        const auto frame = record.as<spool::StackFrame>();
        m_stacks[frame.stack].push_back(m_sources.try_emplace({std::string(record.text), frame.offset}).first);
    } else if (const std::vector<std::string> parts = split(record.text, '\0');
               record.type == spool::RecordType::PythonStackFrame && parts.size() == 2) {
        const auto frame = record.as<spool::PythonStackFrame>();
        const std::vector<SourceFrame> source{{parts[0], parts[1], frame.line, {}, Language::Python}};
        m_stacks[frame.stack].push_back(m_sources.try_emplace({std::string(record.text), frame.line}, source).first);
    } else if (record.type == spool::RecordType::Symbol && parts.size() == 3) {
        const auto symbol = record.as<spool::Symbol>();
        m_sources[{parts[0], symbol.offset}].push_back({parts[1], parts[2], symbol.line, parts[0]});
    }
}

StackId SpooledStacks::idOf(std::uint32_t stack) {
    const auto found = m_ids.find(stack);
    return found != m_ids.end() ? found->second : m_ids[stack] = m_writer.reserveStack();
}

void SpooledStacks::finish(SymbolFinder* symbols) {
    if (m_stacks.empty()) {
        return;
    }
    for (auto& [address, frames] : m_sources) {
        if (frames.empty()) {
            frames = symbols != nullptr ? symbols->framesAt(address.first, address.second)
                                        : std::vector<SourceFrame>{{.module = address.first}};
        }
    }
    const KernelNames kernels = kernelNamesOf(m_writer.catalog());
    bool hasLines = false;
    for (const auto& [stack, addresses] : m_stacks) {
        std::vector<SourceFrame> frames;
        for (const auto& address : addresses) {
            frames.insert(frames.end(), address->second.begin(), address->second.end());
        }
        dropLaunchMachinery(frames, kernels);
        dropPlumbing(frames);
        m_writer.defineStack(idOf(stack), frames);
        hasLines = hasLines || (!frames.empty() && frames[usersFrameOf(frames).value_or(0)].line > 0);
    }
    if (!hasLines) {
        m_writer.report({Severity::Note, "stacks_no_lines",
                         "The code that launches has no line information. Build it with -g to get files and lines."});
    }
}

} // namespace wg
