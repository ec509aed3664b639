#include "server/runtime/metrics.h"

#include <array>
#include <tuple>

#include "absl/strings/strip.h"
#include "deadeye/v1/solution.pb.h"
#include "prometheus/counter.h"
#include "prometheus/gauge.h"
#include "prometheus/histogram.h"
#include "prometheus/registry.h"
#include "prometheus/text_serializer.h"

namespace deadeye::server {
namespace {

static_assert(std::tuple_size_v<decltype(api::Reply::shots)> == v1::Outcome_ARRAYSIZE);

// Seconds, from one vacuum shot to a call that uses up its budget.
constexpr std::array kLatencyBounds = {1e-5, 2.5e-5, 1e-4,  2.5e-4, 5e-4, 1e-3, 2e-3,
                                       5e-3, 0.01,   0.025, 0.1,    0.5,  2.0,  10.0};

}  // namespace

// Series are looked up ahead of time, because a look-up costs more than a shot.
struct Metrics::Series {
  prometheus::Counter& Calls(api::Rpc rpc, absl::StatusCode code) {
    return calls.Add(
        {{"rpc", std::string(api::RpcName(rpc))}, {"status", absl::StatusCodeToString(code)}});
  }

  prometheus::Gauge* NewGauge(const std::string& name, const std::string& help) {
    return &prometheus::BuildGauge().Name(name).Help(help).Register(registry).Add({});
  }

  prometheus::Registry registry;
  prometheus::Family<prometheus::Counter>& calls =
      prometheus::BuildCounter()
          .Name("deadeye_calls_total")
          .Help("Calls and stream messages, by RPC and status.")
          .Register(registry);
  std::array<prometheus::Counter*, api::kRpcCount> successes{};
  std::array<prometheus::Histogram*, api::kRpcCount> latencies{};
  std::array<prometheus::Counter*, v1::Outcome_ARRAYSIZE> shots{};
  // In the order of Gauge.
  std::array<prometheus::Gauge*, 5> gauges = {
      NewGauge("deadeye_open_streams", "Open StreamBatches calls."),
      NewGauge("deadeye_worker_calls", "Calls that run on a worker or wait for one."),
      NewGauge("deadeye_http_connections", "Open HTTP connections."),
      NewGauge("deadeye_buffered_bytes", "Requests in hand, and answers that are not yet taken."),
      NewGauge("deadeye_stream_world_bytes", "The worlds that streams hold.")};
};

Metrics::Metrics() : series_(std::make_unique<Series>()) {
  auto& latencies = prometheus::BuildHistogram()
                        .Name("deadeye_call_duration_seconds")
                        .Help("From having a whole request to having its answer.")
                        .Register(series_->registry);
  for (int i = 0; i < api::kRpcCount; ++i) {
    const auto rpc = static_cast<api::Rpc>(i);
    series_->successes[i] = &series_->Calls(rpc, absl::StatusCode::kOk);
    series_->latencies[i] = &latencies.Add(
        {{"rpc", std::string(api::RpcName(rpc))}},
        prometheus::Histogram::BucketBoundaries(kLatencyBounds.begin(), kLatencyBounds.end()));
  }

  auto& shots = prometheus::BuildCounter()
                    .Name("deadeye_shots_total")
                    .Help("Shots, by outcome.")
                    .Register(series_->registry);
  for (int outcome = v1::OUTCOME_HIT; outcome < v1::Outcome_ARRAYSIZE; ++outcome) {
    const std::string name(absl::StripPrefix(v1::Outcome_Name(outcome), "OUTCOME_"));
    series_->shots[outcome] = &shots.Add({{"outcome", name}});
  }
}

Metrics::~Metrics() = default;

void Metrics::CountCall(api::Rpc rpc, absl::StatusCode code) {
  if (code == absl::StatusCode::kOk) {
    series_->successes[static_cast<int>(rpc)]->Increment();
  } else {
    series_->Calls(rpc, code).Increment();
  }
}

void Metrics::CountLatency(api::Rpc rpc, std::chrono::duration<double> latency) {
  series_->latencies[static_cast<int>(rpc)]->Observe(latency.count());
}

void Metrics::CountShots(const api::Reply& reply) {
  for (int outcome = v1::OUTCOME_HIT; outcome < v1::Outcome_ARRAYSIZE; ++outcome) {
    if (reply.shots[outcome] > 0) series_->shots[outcome]->Increment(reply.shots[outcome]);
  }
}

void Metrics::Add(Gauge gauge, int change) {
  series_->gauges[static_cast<int>(gauge)]->Increment(change);
}

void Metrics::Set(Gauge gauge, int64_t value) {
  series_->gauges[static_cast<int>(gauge)]->Set(static_cast<double>(value));
}

std::string Metrics::Render() const {
  return prometheus::TextSerializer().Serialize(series_->registry.Collect());
}

}  // namespace deadeye::server
