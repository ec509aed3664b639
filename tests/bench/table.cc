#include "tests/bench/table.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "benchmark/benchmark.h"
#include "core/src/solve/kernel/volley_kernel.h"

namespace deadeye::bench {
namespace {

std::vector<Row>& Rows() {
  static std::vector<Row> rows;
  return rows;
}

// Keeps each row's best repetition: other work on the machine can only add time.
class BestTimes : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& context) override {
    std::printf("%d cores, %s, compiler %s\n\n", context.cpu_info.num_cpus, SimdTarget(),
                __VERSION__);
    return true;
  }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type != Run::RT_Iteration) continue;
      const Row& row = *std::ranges::find(Rows(), run.run_name.function_name, &Row::name);
      const double time = row.wall_clock ? run.GetAdjustedRealTime() : run.GetAdjustedCPUTime();
      const double per_shot = time / static_cast<double>(row.shots);
      double& best = nanoseconds_.try_emplace(row.name, per_shot).first->second;
      best = std::min(best, per_shot);
    }
  }

  void Finalize() override {
    std::printf("%-38s %11s  %-54s %s\n", "Work", "ns per shot", "Ratio", "Note");
    for (const Row& row : Rows()) {
      if (!nanoseconds_.contains(row.name)) continue;
      const double time = nanoseconds_[row.name];
      char ratio[128] = "";
      if (const auto other = nanoseconds_.find(row.beside); other != nanoseconds_.end()) {
        std::snprintf(ratio, sizeof(ratio), "%.2fx the %s of %s",
                      std::max(time / other->second, other->second / time),
                      time < other->second ? "rate" : "time", row.beside.c_str());
      }
      std::printf("%-38s %11.1f  %-54s %s\n", row.name.c_str(), time, ratio, row.note.c_str());
    }
  }

 private:
  std::map<std::string, double> nanoseconds_;
};

}  // namespace

void AddRow(Row row) { Rows().push_back(std::move(row)); }

int RunTable(int argc, char** argv) {
  // Many short repetitions in random order, so that a busy spell cannot fall on one row alone.
  std::string defaults[] = {"--benchmark_min_time=0.004", "--benchmark_repetitions=10",
                            "--benchmark_enable_random_interleaving=true"};
  std::vector<char*> arguments{argv[0]};
  for (std::string& flag : defaults) arguments.push_back(flag.data());
  arguments.insert(arguments.end(), argv + 1, argv + argc);
  int count = static_cast<int>(arguments.size());
  benchmark::Initialize(&count, arguments.data());
  if (benchmark::ReportUnrecognizedArguments(count, arguments.data())) return EXIT_FAILURE;

  bool wrong = false;
  for (const Row& row : Rows()) {
    auto* timed = benchmark::RegisterBenchmark(row.name.c_str(), [&row](benchmark::State& state) {
      while (state.KeepRunning()) row.run();
    });
    if (row.wall_clock) timed->UseRealTime();
    if (row.wrong)
      std::fprintf(stderr, "wrong answers from %s: %s\n", row.name.c_str(), row.note.c_str());
    wrong |= row.wrong;
  }
  BestTimes reporter;
  const size_t ran = benchmark::RunSpecifiedBenchmarks(&reporter);
  return wrong || ran == 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

}  // namespace deadeye::bench
