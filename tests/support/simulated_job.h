#pragma once

#include "tests/support/harness.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace wg::test {

/// Ranks that compute and communicate, and the trace that PyTorch's profiler would write of each. Times are in
/// microseconds.
class SimulatedJob {
public:
    struct Rank {
        /// How far its clock runs ahead.
        double skewUs = 0;
        /// Nothing of it is written while this is false.
        bool isTraced = true;
        double nowUs = 0;
        std::string events;
        int launches = 0;
    };

    explicit SimulatedJob(int count) : ranks(static_cast<std::size_t>(count)) {}

    [[nodiscard]] std::vector<int> all() const {
        std::vector<int> numbers(ranks.size());
        std::iota(numbers.begin(), numbers.end(), 0);
        return numbers;
    }
    [[nodiscard]] double endUs() const { return std::ranges::max(ranks, {}, &Rank::nowUs).nowUs; }

    void compute(int rank, double us, std::string_view kernel = "gemm") {
        launch(rank, kernel, ranks.at(rank).nowUs + us, "");
    }
    /// The GPU idles meanwhile.
    void host(int rank, double us, std::string_view name, std::string_view category = "user_annotation") {
        add(rank, category, name, false, ranks.at(rank).nowUs, us, "");
        ranks.at(rank).nowUs += us;
    }
    /// Gives the rank that came last.
    int collective(const std::vector<int>& members, double transferUs, std::string_view name = "allreduce",
                   std::int64_t floats = 1 << 20, std::string_view more = "") {
        const int last = std::ranges::max(members, {}, [this](int rank) { return ranks.at(rank).nowUs; });
        const double endUs = ranks.at(last).nowUs + transferUs;
        for (const int rank : members) {
            launch(rank, "ncclDevKernel_Generic", endUs, argumentsOf(members, name, floats) + std::string(more));
        }
        return last;
    }
    void send(int from, int to, double transferUs) {
        const double endUs = std::max(ranks.at(from).nowUs, ranks.at(to).nowUs) + transferUs;
        launch(from, "ncclDevKernel_SendRecv", endUs,
               argumentsOf(all(), "send", 1000) + fmt::format(R"(,"Dst Rank":{})", to));
        launch(to, "ncclDevKernel_SendRecv", endUs,
               argumentsOf(all(), "recv", 1000) + fmt::format(R"(,"Src Rank":{})", from));
    }

    /// Gives the folder.
    fs::path write(const fs::path& folder = "job", std::string_view prefix = "rank") const {
        fs::create_directories(folder);
        for (int number = 0; const Rank& rank : ranks) {
            writeFile(folder / fmt::format("{}{}.json", prefix, number),
                      fmt::format(R"({{"distributedInfo":{{"rank":{}}},"host_name":"node{}","traceEvents":[{}{{}}]}})",
                                  number, number / ranksPerMachine, rank.events));
            ++number;
        }
        return folder;
    }

    void add(int rank, std::string_view category, std::string_view name, bool isOnGpu, double startUs,
             double durationUs, std::string_view arguments) {
        constexpr std::int64_t kEpochNs = 1'700'000'000'000'000'000;
        if (Rank& own = ranks.at(rank); own.isTraced) {
            const std::int64_t startNs = kEpochNs + std::llround((startUs + own.skewUs) * 1000);
            own.events += fmt::format(
                R"({{"ph":"X","cat":"{}","name":"{}","pid":{},"tid":{},"ts":{}.{:03},"dur":{:.3f},"args":{{{}}}}},)",
                category, name, isOnGpu ? 0 : 100 + rank, isOnGpu ? 7 : 100 + rank, startNs / 1000, startNs % 1000,
                durationUs, arguments);
        }
    }
    /// Gives the argument that ties the kernel to it.
    std::string addLaunch(int rank, double startUs) {
        std::string correlation = fmt::format(R"("correlation":{})", ++ranks.at(rank).launches);
        add(rank, "cuda_runtime", "cudaLaunchKernel", false, startUs, 1, correlation);
        return correlation;
    }

    std::vector<Rank> ranks;
    bool hasArguments = true;
    int ranksPerMachine = 1;
    /// Makes another communicator of the same ranks.
    std::string groupSuffix;

private:
    [[nodiscard]] std::string argumentsOf(const std::vector<int>& members, std::string_view name,
                                          std::int64_t floats) const {
        return !hasArguments
                   ? ""
                   : fmt::format(R"(,"Collective name":"{}","In msg nelems":{},"dtype":"Float","Group size":{},)"
                                 R"("Process Group Name":"{}{}")",
                                 name, floats, members.size(), fmt::join(members, "+"), groupSuffix);
    }
    void launch(int rank, std::string_view kernel, double endUs, const std::string& arguments) {
        const double startUs = std::exchange(ranks.at(rank).nowUs, endUs + 1);
        add(rank, "kernel", kernel, true, startUs, endUs - startUs,
            addLaunch(rank, startUs - 2) + R"(,"device":0,"stream":7)" + arguments);
    }
};

/// Each step is a kernel of 1 ms, which takes half as long again on `slowRank`, and an all-reduce of all the ranks.
inline void runSteps(SimulatedJob& job, int steps, std::optional<int> slowRank) {
    for (int step = 0; step < steps; ++step) {
        for (const int rank : job.all()) {
            job.compute(rank, rank == slowRank ? 1500 : 1000);
        }
        job.collective(job.all(), 400);
    }
}

/// Groups of four within each machine, and groups across the machines. `extra` adds to a rank's step.
inline SimulatedJob twoLevelJob(int machines, const std::function<void(SimulatedJob&, int rank, int step)>& extra) {
    SimulatedJob job(machines * 4);
    job.ranksPerMachine = 4;
    for (const int rank : job.all()) {
        job.ranks[rank].skewUs = rank >= 4 && rank < 8 ? 3000 : 0;
    }
    for (int step = 0; step < 12; ++step) {
        for (const int rank : job.all()) {
            job.compute(rank, 600 + (rank * 7 + step * 3) % 11);
            job.compute(rank, 400, "softmax");
            extra(job, rank, step);
        }
        for (int first = 0; first < machines * 4; first += 4) {
            job.collective({first, first + 1, first + 2, first + 3}, 50);
        }
        for (int place = 0; place < 4; ++place) {
            std::vector<int> members = job.all();
            std::erase_if(members, [place](int rank) { return rank % 4 != place; });
            job.collective(members, 200);
        }
    }
    return job;
}

inline void slowLoadingOnRankFive(SimulatedJob& job, int rank, int /*step*/) {
    job.host(rank, rank == 5 ? 900 : 100, "load");
}

} // namespace wg::test
