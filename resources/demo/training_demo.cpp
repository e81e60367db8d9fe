// The operators of `train.py naive`, as `record --pytorch` would give them. Each kernel runs at a share of a peak.
#include "resources/demo/simulation.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>
#include <ranges>

namespace wg::demo {
namespace {

using Shape = std::vector<std::int64_t>;

constexpr int kSteps = 12;
constexpr int kLayers = 2;
constexpr std::int64_t kDocuments = 16;
constexpr std::int64_t kTokens = 1024;
constexpr std::int64_t kRows = kDocuments * kTokens;
constexpr std::int64_t kVocabulary = 4096;
constexpr std::int64_t kWidth = 512;
constexpr std::int64_t kHeads = 8;
constexpr std::int64_t kElementBytes = 2;
constexpr std::int64_t kReachedFlopsPerNs = 30'000;
constexpr std::int64_t kReachedBytesPerNs = kMemoryBytesPerS / 1'200'000'000;
constexpr std::string_view kElementwiseKernel = "at::native::vectorized_elementwise_kernel";
constexpr std::string_view kProductKernel = "ampere_bf16_s16816gemm_bf16_128x128";
constexpr std::string_view kLoaderRange = "enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__";

/// An operator that launches one kernel.
struct Operation {
    std::string_view name;
    std::vector<Shape> inputs;
    std::string_view kernel;
    std::int64_t ns = 0;
};

/// What autograd keeps of a forward operator.
struct TapeEntry {
    std::string_view node;
    std::int64_t sequence = 0;
    std::vector<Operation> gradients;
};

Operation passOver(std::string_view name, std::vector<Shape> inputs, std::string_view kernel = kElementwiseKernel) {
    const std::int64_t elements = std::reduce(inputs[0].begin(), inputs[0].end(), std::int64_t{1}, std::multiplies());
    const std::int64_t bytes = (std::ssize(inputs) + 1) * elements * kElementBytes;
    return {name, std::move(inputs), kernel, bytes / kReachedBytesPerNs};
}

/// Of `batch` matrices of `rows` by `inner` with as many of `inner` by `columns`.
Operation productOf(std::int64_t batch, std::int64_t rows, std::int64_t inner, std::int64_t columns) {
    const std::int64_t flops = 2 * batch * rows * inner * columns;
    const std::int64_t bytes = batch * (rows * inner + inner * columns + rows * columns) * kElementBytes;
    const std::int64_t ns = std::max(flops / kReachedFlopsPerNs, bytes / kReachedBytesPerNs);
    return batch == 1 ? Operation{"aten::mm", {{rows, inner}, {inner, columns}}, kProductKernel, ns}
                      : Operation{"aten::bmm", {{batch, rows, inner}, {batch, inner, columns}}, kProductKernel, ns};
}

class Training {
public:
    Training(SessionWriter& writer, const ExampleSource& source)
        : m_run(writer, "python train.py naive", "python"), m_source(source) {}

    void run() {
        at("train", "torch.bfloat16", [&] { m_run.call("cudaMalloc", 92'000'000); });
        for (int step = 0; step < kSteps; ++step) {
            m_moduleCounts.clear();
            at("train", "enumerate(loader)", [&] { m_run.range(kLoaderRange, [&] { loadBatch(); }); });
            at("train", "guesses = model(", [&] {
                transfer("aten::copy_", Upload, kRows * 8);
                module("Sequential", [&] { forward(); });
            });
            at("train", "cross_entropy", [&] { loss(); });
            at("train", "loss.backward()", [&] { backward(); });
            at("train", "optimizer.step()", [&] {
                m_run.range("Optimizer.step#SGD.step", [&] {
                    perform(passOver("aten::_foreach_add_", {{10'500'000}}, "at::native::multi_tensor_apply_kernel"),
                            {});
                });
            });
            at("train", "loss.item()", [&] { transfer("aten::item", Download, kElementBytes); });
        }
    }

private:
    void at(std::string function, std::string_view code, const std::function<void()>& body) {
        m_run.in(m_source.frame(std::move(function), code), body);
    }

    void module(const std::string& type, const std::function<void()>& body) {
        m_run.nest(EventKind::PythonFrame, fmt::format("nn.Module: {}_{}", type, m_moduleCounts[type]++), {}, body);
    }

    void loadBatch() {
        const SourceFrame fetch{.function = "_MapDatasetFetcher.fetch",
                                .file = "torch/utils/data/_utils/fetch.py",
                                .language = Language::Python};
        m_run.in(fetch, [&] {
            for (int document = 0; document < kDocuments; ++document) {
                at("Documents.__getitem__", "random.randrange", [&] { m_run.work(1'300'000); });
                at("Documents.__getitem__", "torch.tensor(mask_tokens", [&] {
                    at("mask_tokens", "random.random()", [&] { m_run.work(190'000); });
                    m_run.work(160'000);
                });
            }
        });
    }

    [[nodiscard]] Arguments withStack(Arguments arguments) const {
        std::vector<std::string> frames;
        for (const SourceFrame& frame : m_run.stack()) {
            frames.push_back(fmt::format("{}({}): {}", frame.file, frame.line, frame.function));
        }
        arguments.add("Call stack", std::string_view(fmt::format("{}", fmt::join(frames, ";"))));
        return arguments;
    }

    void transfer(std::string_view name, Engine engine, std::int64_t bytes) {
        m_run.nest(EventKind::Operator, name, withStack({}), [&] {
            m_run.copyAndWait(engine, bytes, 2000 + bytes / 10, "cudaMemcpyAsync");
            m_run.synchronise("cudaStreamSynchronize");
        });
    }

    void perform(const Operation& operation, Arguments arguments) {
        const std::vector<std::string_view> types(operation.inputs.size(), R"("c10::BFloat16")");
        arguments.add("Input Dims", JsonText{fmt::format("{}", operation.inputs)});
        arguments.add("Input type", JsonText{fmt::format("[{}]", fmt::join(types, ","))});
        m_run.nest(EventKind::Operator, operation.name, arguments, [&] {
            m_run.work(14'000);
            m_run.launch(operation.kernel, {2048, 1, 1, 256, 1, 1, 32}, operation.ns);
        });
    }

    void record(const Operation& operation, std::string_view node, std::vector<Operation> gradients) {
        Arguments arguments;
        arguments.add("Sequence number", ++m_sequence);
        arguments.add("Fwd thread id", std::int64_t{0});
        perform(operation, withStack(std::move(arguments)));
        m_tape.push_back({node, m_sequence, std::move(gradients)});
    }

    void multiply(std::int64_t batch, std::int64_t rows, std::int64_t inner, std::int64_t columns) {
        record(productOf(batch, rows, inner, columns), batch == 1 ? "MmBackward0" : "BmmBackward0",
               {productOf(batch, inner, rows, columns), productOf(batch, rows, columns, inner)});
    }

    void linear(std::int64_t inputs, std::int64_t outputs) {
        module("Linear", [&] { multiply(1, kRows, inputs, outputs); });
    }

    void normalise() {
        const Shape x{kDocuments, kTokens, kWidth};
        module("LayerNorm", [&] {
            record(passOver("aten::native_layer_norm", {x}, "at::native::vectorized_layer_norm_kernel"),
                   "NativeLayerNormBackward0",
                   {passOver("aten::native_layer_norm_backward", {x, x}, "at::native::layer_norm_grad_input_kernel")});
        });
    }

    void attend() {
        const std::string function = "Attention.forward";
        const Shape scores{kDocuments, kHeads, kTokens, kTokens};
        at(function, "self.project_in(x)", [&] { linear(kWidth, 3 * kWidth); });
        at(function, "scores = query", [&] {
            multiply(kDocuments * kHeads, kTokens, kWidth / kHeads, kTokens);
            record(passOver("aten::div", {scores}), "DivBackward0", {passOver("aten::div", {scores})});
        });
        at(function, "scores.softmax", [&] {
            record(passOver("aten::_softmax", {scores}, "softmax_warp_forward"), "SoftmaxBackward0",
                   {passOver("aten::_softmax_backward_data", {scores, scores}, "softmax_warp_backward")});
            multiply(kDocuments * kHeads, kTokens, kTokens, kWidth / kHeads);
        });
        at(function, "self.project_out(mixed", [&] { linear(kWidth, kWidth); });
    }

    void feedForward() {
        const Shape wide{kDocuments, kTokens, 4 * kWidth};
        linear(kWidth, 4 * kWidth);
        module("GELU", [&] {
            record(passOver("aten::gelu", {wide}), "GeluBackward0", {passOver("aten::gelu_backward", {wide, wide})});
        });
        linear(4 * kWidth, kWidth);
    }

    /// As in `x + self.attention(x)`.
    void addBranch(std::string_view code, const std::function<void()>& branch) {
        const Shape x{kDocuments, kTokens, kWidth};
        at("Block.forward", code, [&] {
            module("Sequential", [&] {
                normalise();
                branch();
            });
            record(passOver("aten::add", {x, x}), "AddBackward0", {});
        });
    }

    void forward() {
        const Shape x{kDocuments, kTokens, kWidth};
        module("Embedding", [&] {
            record(passOver("aten::index_select", {x}, "at::native::indexSelectLargeIndex"), "EmbeddingBackward0",
                   {passOver("aten::embedding_dense_backward", {x}, "at::native::compute_grad_weight")});
        });
        for (int layer = 0; layer < kLayers; ++layer) {
            module("Block", [&] {
                addBranch("self.attention(x)", [&] { module("Attention", [&] { attend(); }); });
                addBranch("self.feed_forward(x)", [&] { feedForward(); });
            });
        }
        linear(kWidth, kVocabulary);
    }

    void loss() {
        const Shape guesses{kRows, kVocabulary};
        transfer("aten::copy_", Upload, kRows * 8);
        record(passOver("aten::_log_softmax", {guesses}, "at::native::cunn_SoftMaxForward"), "LogSoftmaxBackward0",
               {passOver("aten::_log_softmax_backward_data", {guesses, guesses}, "at::native::cunn_SoftMaxBackward")});
    }

    void backward() {
        for (const TapeEntry& entry : m_tape | std::views::reverse) {
            Arguments link;
            link.add("Sequence number", entry.sequence);
            link.add("Fwd thread id", std::int64_t{1});
            m_run.nest(EventKind::Operator, fmt::format("autograd::engine::evaluate_function: {}", entry.node), link,
                       [&] {
                           for (const Operation& gradient : entry.gradients) {
                               perform(gradient, {});
                           }
                       });
        }
        m_tape.clear();
    }

    Simulation m_run;
    const ExampleSource& m_source;
    std::map<std::string, int> m_moduleCounts;
    std::vector<TapeEntry> m_tape;
    std::int64_t m_sequence = 0;
};

} // namespace

void simulateTraining(SessionWriter& writer, const ExampleSource& source) {
    Training(writer, source).run();
}

} // namespace wg::demo
