#include "core/run/remote/remote_target.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/run/remote/connection.h"
#include "core/run/remote/spool_mirror.h"
#include "core/run/remote/wire.h"
#include "core/run/supervisor/signals.h"

#include <fstream>
#include <iostream>

namespace fs = std::filesystem;
using namespace std::chrono_literals;

namespace wg::remote {
namespace {

class RemoteTarget : public Target {
public:
    RemoteTarget(const RunSettings& run, const std::string& fetchedRun, const fs::path& spoolFolder,
                 const fs::path& consoleFile, const Progress& progress)
        : m_connection(run.host, consoleFile.empty(), progress), m_spools(spoolFolder),
          m_console(consoleFile, std::ios::app) {
        m_connection.link().send(fetchedRun.empty() ? Message{Kind::Record, encode(run)}
                                                    : Message{Kind::Fetch, fetchedRun});
        // Not to be cancelled: the program may have started, and only its answer says how to reach it.
        m_job = decodeJob(m_connection.await(ignoreProgress).bytes);
        m_job.start.run.host = run.host;
        if (fetchedRun.empty()) {
            // The other side keeps them only with their secrets masked.
            m_job.start.run.arguments = run.arguments;
            m_job.start.run.environment = run.environment;
        }
    }

    [[nodiscard]] const TargetStart& start() const override { return m_job.start; }

    bool isRunning(const std::stop_token& stop, const OutputSink& onOutput) override {
        Link& link = m_connection.link();
        while (const int signal = takeSignal()) {
            link.send({Kind::Signal, {}, signal});
        }
        if (stop.stop_requested() && !std::exchange(m_wasStopped, true)) {
            link.send({Kind::Stop});
        }
        try {
            // As much as can be read at once, but never for so long that the session falls behind.
            const auto deadline = std::chrono::steady_clock::now() + 50ms;
            for (auto patience = 5ms; !m_end && std::chrono::steady_clock::now() < deadline; patience = 0ms) {
                const std::optional<Message> message = link.receive(patience);
                if (link.isBroken()) {
                    throw Error("{}", m_connection.describeLoss());
                }
                if (!message) {
                    break;
                }
                take(*message, onOutput);
            }
        } catch (const std::exception& failure) {
            m_end = {.loss = fmt::format(
                         "{} The program runs on there. To get all of its recording: {}", failure.what(),
                         shellWords({"warpglass", "record", "--host", start().run.host, "--fetch", m_job.id})),
                     .wasInterrupted = true};
        }
        return !m_end;
    }

    [[nodiscard]] std::string awaitedChildren() const override { return m_awaitedChildren; }

    bool setPaused(bool isPaused) override {
        m_connection.link().send({Kind::Pause, {}, isPaused ? 1 : 0});
        return true;
    }

    TargetEnd end() override { return *m_end; }

private:
    void take(const Message& message, const OutputSink& onOutput) {
        if (message.kind == Kind::Output) {
            (m_console.is_open() ? m_console : std::cout) << message.bytes << std::flush;
            if (m_console.is_open() && onOutput) {
                onOutput(message.number, message.bytes);
            }
        } else if (message.kind == Kind::AwaitedChildren) {
            m_awaitedChildren = message.bytes;
        } else if (message.kind == Kind::Answer) {
            m_end = decodeEnd(message.bytes);
            m_connection.link().send({Kind::Received});
        } else if (message.kind == Kind::Failure) {
            throw Error("On {}: {}", start().run.host, message.bytes);
        } else {
            m_spools.take(message);
        }
    }

    Connection m_connection;
    SpoolReceiver m_spools;
    std::ofstream m_console;
    RunningJob m_job;
    std::string m_awaitedChildren;
    bool m_wasStopped = false;
    std::optional<TargetEnd> m_end;
};

} // namespace

std::unique_ptr<Target> startTarget(const RunSettings& run, const std::string& fetchedRun, const fs::path& spoolFolder,
                                    const fs::path& consoleFile, const Progress& progress) {
    return std::make_unique<RemoteTarget>(run, fetchedRun, spoolFolder, consoleFile, progress);
}

std::vector<Check> checkTarget(const RunSettings& run, bool usesTerminal, const Progress& progress) {
    if (run.host.empty()) {
        return runChecks(surveyMachine(run, progress), run);
    }
    Connection connection(run.host, usesTerminal, progress);
    connection.link().send({Kind::Doctor, encode(run)});
    return decodeChecks(connection.await(progress).bytes);
}

} // namespace wg::remote
