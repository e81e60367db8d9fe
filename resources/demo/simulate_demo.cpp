// Writes the demo sessions: the examples, played against a made-up GPU. Usage: simulate-demo EXAMPLES OUT_FOLDER
#include "core/base/files.h"
#include "resources/demo/simulation.h"

#include <iostream>

namespace wg::demo {
namespace {

void writeDemo(const std::filesystem::path& file, const std::function<void(SessionWriter&)>& simulate) {
    const StagedFile staged(file, true);
    {
        SessionWriter writer(staged.path(), {staged.scratchFolder(), {}, false, {}});
        writer.info().source = "simulation";
        writer.info().simulated = true;
        simulate(writer);
        writer.finish(ignoreProgress);
    }
    staged.commit();
}

void writeDemos(const std::filesystem::path& examples, const std::filesystem::path& folder) {
    const ExampleSource pipeline(examples / "pipeline.cpp");
    const ExampleSource training(examples / "train.py");
    writeDemo(folder / "demo.wgdb", [&](SessionWriter& writer) { simulatePipeline(writer, pipeline, false); });
    writeDemo(folder / "demo-tuned.wgdb", [&](SessionWriter& writer) { simulatePipeline(writer, pipeline, true); });
    writeDemo(folder / "demo-pytorch.wgdb", [&](SessionWriter& writer) { simulateTraining(writer, training); });
}

} // namespace
} // namespace wg::demo

int main(int argc, char** argv) try {
    if (argc != 3) {
        std::cerr << "Usage: simulate-demo EXAMPLES OUT_FOLDER\n";
        return 2;
    }
    wg::demo::writeDemos(argv[1], argv[2]);
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
