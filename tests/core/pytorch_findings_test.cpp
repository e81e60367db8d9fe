// Each rule for PyTorch on a program that has its fault, on its fixed twin, and on near misses.
#include "tests/support/rule_checks.h"

#include <set>

namespace wg::test {
namespace {

using testing::AllOf;
using testing::Not;

constexpr std::string_view kEagerKernel = "void at::native::vectorized_elementwise_kernel<4>(int)";
constexpr std::string_view kHalfGemm = "ampere_bf16_s16816gemm_bf16_128x128";

void runOperator(PretendCuda& cuda, std::string_view name, std::string_view kernel, double us) {
    cuda.traced(EventKind::Operator, name, [&] { cuda.launch(kernel, us); });
}

void inForward(PretendCuda& cuda, const std::function<void()>& body) {
    cuda.traced(EventKind::PythonFrame, "nn.Module: Block_3",
                [&] { cuda.traced(EventKind::PythonFrame, "model.py(12): forward", body); });
}

void writeOutAttention(PretendCuda& cuda) {
    runOperator(cuda, "aten::bmm", kHalfGemm, 200);
    runOperator(cuda, "aten::mul", kEagerKernel, 200);
    runOperator(cuda, "aten::_softmax", "void at::native::cunn_SoftMaxForward<8>(float*)", 400);
    runOperator(cuda, "aten::bmm", kHalfGemm, 200);
}

TEST(PyTorchFindings, AttentionThatIsWrittenOut) {
    const auto analysis = checkRule("unfused_attention", [](PretendCuda& cuda, bool isFixed) {
        inForward(cuda, [&] {
            isFixed ? runOperator(cuda, "aten::_flash_attention_forward", "flash_fwd_kernel", 400)
                    : writeOutAttention(cuda);
        });
    });
    const auto finding = findingOf(analysis, "unfused_attention").value();
    EXPECT_THAT(finding.evidence, HasSubstr("in the module Block, in forward (model.py:12)"));
    EXPECT_THAT(finding.change, HasSubstr("scaled_dot_product_attention"));
    EXPECT_FALSE(findingOf(analysis, "top_kernel"));
}

TEST(PyTorchFindings, AProgramThatCallsTheFusedAttentionIsToldThatItFellBack) {
    const auto analysis = analysisOf([](PretendCuda& cuda) {
        cuda.traced(EventKind::Operator, "aten::scaled_dot_product_attention", [&] { writeOutAttention(cuda); });
    });
    EXPECT_THAT(findingOf(analysis, "unfused_attention").value().change, HasSubstr("fell back"));
}

TEST(PyTorchFindings, AClassifiersSoftmaxIsNoAttention) {
    const auto analysis = analysisOf([](PretendCuda& cuda) {
        runOperator(cuda, "aten::bmm", kHalfGemm, 200);
        runOperator(cuda, "aten::addmm", kHalfGemm, 200);
        runOperator(cuda, "aten::_softmax", "softmax_warp_forward", 400);
    });
    EXPECT_FALSE(findingOf(analysis, "unfused_attention"));
}

TEST(PyTorchFindings, Fp32ProductsGetTheAdviceThatTheGpuAndTheProgramLeaveOpen) {
    checkRule("fp32_products", [](PretendCuda& cuda, bool isFixed) {
        runOperator(cuda, "aten::mm", isFixed ? "volta_fp16_s884gemm" : "volta_sgemm_128x64_nn", isFixed ? 200 : 400);
    });
    const auto adviceOn = [](const Device& gpu, std::string_view otherKernel) {
        const auto analysis = analysisOf([&](PretendCuda& cuda) {
            cuda.setGpu(gpu);
            runOperator(cuda, "aten::mm", "ampere_sgemm_128x64_nn", 400);
            runOperator(cuda, "aten::mm", otherKernel, 100);
        });
        std::string changes;
        std::ranges::for_each(analysis.findings, [&](const auto& finding) { changes += finding.change; });
        return changes;
    };
    EXPECT_THAT(adviceOn({"A100", 8, 0}, "other"), AllOf(HasSubstr("TF32"), HasSubstr("autocast")));
    EXPECT_THAT(adviceOn({"A100", 8, 0}, kHalfGemm), AllOf(HasSubstr("TF32"), Not(HasSubstr("autocast"))));
    EXPECT_THAT(adviceOn({"A100", 8, 0}, "sm80_xmma_gemm_tf32f32"),
                AllOf(Not(HasSubstr("TF32")), HasSubstr("autocast")));
    EXPECT_EQ(adviceOn({"V100", 7, 0}, "volta_fp16_s884gemm"), "");
    EXPECT_EQ(adviceOn({"GeForce GTX 1660", 7, 5}, "other"), "");
    EXPECT_EQ(adviceOn({"P100", 6, 0}, "other"), "");
}

TEST(PyTorchFindings, ItemIsNamedWithItsLine) {
    const auto analysis = checkRule("hidden_sync", [](PretendCuda& cuda, bool isFixed) {
        cuda.host(500);
        runOperator(cuda, "aten::mm", kHalfGemm, 600);
        Arguments stack;
        stack.add("Call stack", "torch/_tensor.py(9): __float__;train.py(31): log_loss;train.py(50): <module>");
        const auto read = [&] {
            cuda.copy(PretendCuda::Towards::Host, 4);
            cuda.syncStream();
        };
        if (!isFixed) {
            cuda.traced(
                EventKind::Operator, "aten::item",
                [&] { cuda.traced(EventKind::Operator, "aten::_local_scalar_dense", read); }, stack);
        }
    });
    const auto finding = findingOf(analysis, "hidden_sync").value();
    EXPECT_THAT(finding.evidence, HasSubstr("in aten::item from log_loss (train.py:31)"));
    EXPECT_EQ(finding.place.line, 31);
    EXPECT_EQ(finding.saving.lowNs, 0);
}

TEST(PyTorchFindings, AnOptimizerThatLaunchesForEachParameter) {
    const auto train = [](PretendCuda& cuda, bool isFixed) {
        cuda.host(10);
        cuda.range("Optimizer.step#Adam.step", [&] {
            cuda.host(isFixed ? 300 : 0);
            repeat(isFixed ? 1 : 60, [&] {
                cuda.host(12);
                runOperator(cuda, isFixed ? "aten::_foreach_add_" : "aten::add_", kEagerKernel, 2);
            });
        });
    };
    const auto analysis = checkRule("optimizer_launches", train);
    EXPECT_THAT(findingOf(analysis, "optimizer_launches").value().evidence, HasSubstr("Each step launches 60 kernels"));
    EXPECT_FALSE(findingOf(analysis, "elementwise_runs"));

    const auto withClosure = analysisOf([](PretendCuda& cuda) {
        cuda.range("Optimizer.step#Adam.step", [&] { repeat(20, [&] { writeOutAttention(cuda); }); });
    });
    EXPECT_FALSE(findingOf(withClosure, "optimizer_launches"));
}

TEST(PyTorchFindings, RunsOfElementwiseKernels) {
    const auto model = [](PretendCuda& cuda, bool isFixed) {
        runOperator(cuda, "aten::mm", kHalfGemm, 300);
        if (isFixed) {
            runOperator(cuda, "triton_poi_fused_add_mul_tanh_0", "triton_poi_fused_add_mul_tanh_0", 100);
            return;
        }
        for (const char* name : {"aten::mul", "aten::add", "aten::tanh", "aten::mul"}) {
            runOperator(cuda, name, kEagerKernel, 100);
        }
    };
    const auto faulty = analysisOf([&](PretendCuda& cuda) { model(cuda, false); });
    const auto fixed = analysisOf([&](PretendCuda& cuda) { model(cuda, true); });
    const auto finding = findingOf(faulty, "elementwise_runs").value();
    EXPECT_THAT(finding.evidence, HasSubstr("aten::mul, aten::add, aten::tanh, aten::mul."));
    EXPECT_NEAR(shareOf(finding.saving.highNs, faulty.wallNs), 1 - shareOf(fixed.wallNs, faulty.wallNs), 0.05);
    EXPECT_FALSE(findingOf(fixed, "elementwise_runs"));
}

TEST(PyTorchFindings, CompilingAgainButNotTheFirstTime) {
    const auto compilingIn = [](const std::set<int>& steps) {
        return analysisOf(recordProgram("run", [&](PretendCuda& cuda) {
            for (int step = 0; step < 20; ++step) {
                cuda.range("step", [&] {
                    if (steps.contains(step)) {
                        cuda.range("_compile.compile_inner (dynamo_timed)", [&] { cuda.host(50'000); });
                    }
                    runOperator(cuda, "aten::mm", kHalfGemm, 5000);
                    cuda.syncStream();
                });
            }
        }));
    };
    const auto faulty = compilingIn({0, 7, 13});
    const auto fixed = compilingIn({0});
    const auto finding = findingOf(faulty, "recompilation").value();
    EXPECT_THAT(finding.evidence, HasSubstr("2 times"));
    EXPECT_NEAR(shareOf(finding.saving.ns, faulty.wallNs - fixed.wallNs), 1, 0.02);
    EXPECT_FALSE(findingOf(faulty, "host_code"));
    EXPECT_FALSE(findingOf(fixed, "recompilation"));
}

TEST(PyTorchFindings, ACacheThatKeepsGrowing) {
    const auto analysis = checkRule("allocation_in_loop", [](PretendCuda& cuda, bool isFixed) {
        cuda.range("step", [&] {
            cuda.traced(EventKind::Operator, "aten::empty",
                        [&] { isFixed ? cuda.host(1) : cuda.call("cudaMalloc", 400); });
            runOperator(cuda, "aten::mm", kHalfGemm, 1000);
            cuda.syncStream();
        });
    });
    EXPECT_THAT(findingOf(analysis, "allocation_in_loop").value().change, HasSubstr("expandable_segments"));
}

TEST(PyTorchFindings, ALoaderWithNoWorkersAndOneWithTooFew) {
    const auto adviceFor = [](const std::string& iterator) {
        const auto analysis = analysisOf([&](PretendCuda& cuda) {
            cuda.range("enumerate(DataLoader)#" + iterator + ".__next__", [&] { cuda.host(5000); });
            runOperator(cuda, "aten::mm", kHalfGemm, 2000);
        });
        EXPECT_EQ(findingOf(analysis, "host_code").value().title,
                  "The GPU waits for the host in enumerate(DataLoader)");
        return findingOf(analysis, "host_code").value().change;
    };
    EXPECT_THAT(adviceFor("_SingleProcessDataLoaderIter"), HasSubstr("Load the data in worker processes"));
    EXPECT_THAT(adviceFor("_MultiProcessingDataLoaderIter"), HasSubstr("do not keep up"));
}

} // namespace
} // namespace wg::test
