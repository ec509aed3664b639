// Plays the same matches with each way of aiming, and prints how they did.
#include <cstdint>
#include <cstdio>
#include <ctime>
#include <fstream>
#include <optional>
#include <string>
#include <utility>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/flags/usage.h"
#include "absl/flags/usage_config.h"
#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "client/examples/arena/match.h"
#include "google/protobuf/util/json_util.h"

ABSL_FLAG(std::string, address, "127.0.0.1:50051", "The Deadeye server");
ABSL_FLAG(int, server_pid, 0, "That server's process, if it is on this machine, to report its CPU");
ABSL_FLAG(uint64_t, seed, 1001, "The first match's seed");
ABSL_FLAG(int, matches, 10, "How many matches are played with each way of aiming");
ABSL_FLAG(double, seconds, 60, "The length of a match, in the game's time");
ABSL_FLAG(std::string, record, "", "A file for the ticks of best shots and throws, as JSON lines");

namespace arena {
namespace {

std::optional<double> CpuSeconds(int pid) {
  clockid_t clock = 0;
  timespec time{};
  if (pid <= 0 || clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &time) != 0) {
    return std::nullopt;
  }
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

void Print(const char* name, const Score& score, const std::string& cpu) {
  const auto each = [](double damage, int shots) { return shots > 0 ? damage / shots : 0; };
  Score::OfWeapon all;
  std::string by_weapon;
  for (const auto& [shots, damage] : score.weapons) {
    all.shots += shots;
    all.damage.to_enemies += damage.to_enemies;
    all.damage.to_own_team += damage.to_own_team;
    absl::StrAppendFormat(&by_weapon, " %.1f |", each(damage.to_enemies, shots));
  }
  absl::PrintF("| %s | %d | %.1f |%s %.1f | %.0f | %s |\n", name, all.shots,
               each(all.damage.to_enemies, all.shots), by_weapon,
               each(all.damage.to_own_team, all.shots),
               60 * all.damage.to_enemies / (score.ticks * kTick), cpu);
}

absl::Status Run() {
  const int pid = absl::GetFlag(FLAGS_server_pid);
  const double seconds = absl::GetFlag(FLAGS_seconds);
  if (absl::GetFlag(FLAGS_matches) < 1)
    return absl::InvalidArgumentError("--matches: must be at least 1");
  if (!(seconds > 0 && seconds <= 86400))
    return absl::InvalidArgumentError("--seconds: must be above 0, and at most a day");
  if (pid != 0 && !CpuSeconds(pid))
    return absl::InvalidArgumentError("--server_pid: is no process");
  std::ofstream record;
  if (const std::string path = absl::GetFlag(FLAGS_record); !path.empty()) record.open(path);
  if (!record) return absl::InvalidArgumentError("--record: cannot be written");
  const auto client = deadeye::Client::Create({.address = absl::GetFlag(FLAGS_address)});
  if (!client.ok()) return client.status();
  if (absl::Status health = client->CheckHealth(); !health.ok()) {
    return absl::UnavailableError("--address: no server answers; start one with tools/run");
  }

  absl::PrintF(
      "| Aiming | Shots | Damage per shot | Bow | Rocket | Grenade | To its own team | Damage per "
      "minute | Server CPU per tick, µs |\n");
  absl::PrintF("|---|---|---|---|---|---|---|---|---|\n");
  for (const auto& [name, aiming] : {std::pair{"Textbook lead", Aiming::kTextbookLead},
                                     {"Exact lead", Aiming::kExactLead},
                                     {"Best shots and throws", Aiming::kBestShotsAndThrows}}) {
    Match match{.aiming = aiming, .seed = absl::GetFlag(FLAGS_seed), .seconds = seconds};
    if (record.is_open() && aiming == Aiming::kBestShotsAndThrows) {
      match.on_tick = [&](const v1::StreamBatchesRequest& tick) {
        std::string json;
        if (google::protobuf::util::MessageToJsonString(tick, &json).ok()) record << json << '\n';
      };
    }
    Score score;
    const std::optional<double> before = CpuSeconds(pid);
    for (int i = 0; i < absl::GetFlag(FLAGS_matches); ++i, ++match.seed) {
      if (absl::Status status = Play(match, *client, score); !status.ok()) return status;
    }
    const std::optional<double> after = CpuSeconds(pid);
    Print(name, score,
          before && after ? absl::StrFormat("%.0f", 1e6 * (*after - *before) / score.ticks) : "");
  }
  return absl::OkStatus();
}

}  // namespace
}  // namespace arena

int main(int argc, char** argv) {
  absl::SetProgramUsageMessage(
      "Plays 16 bots against a Deadeye server, with three ways of aiming.");
  absl::FlagsUsageConfig config;
  config.contains_help_flags = [](absl::string_view file) {
    return absl::EndsWith(file, "main.cc");
  };
  absl::SetFlagsUsageConfig(config);
  const absl::Status status = absl::ParseCommandLine(argc, argv).size() > 1
                                  ? absl::InvalidArgumentError("it takes only flags; see --help")
                                  : arena::Run();
  if (!status.ok()) absl::FPrintF(stderr, "deadeye-arena: %s\n", status.message());
  return status.ok() ? 0 : 1;
}
