// The C++ calls that the packages are measured beside, behind the protocol of compare.py.
#include <chrono>
#include <iostream>
#include <string>
#include <vector>

#include "deadeye/core/deadeye.h"

int main() {
  constexpr size_t kRows = 1024;
  std::vector<double> positions(3 * kRows);
  std::vector<double> velocities(3 * kRows);
  for (double& number : positions) std::cin >> number;
  for (double& number : velocities) std::cin >> number;
  const deadeye::Scene scene;
  deadeye::InterceptQuery one{.projectile = {.launch = deadeye::FixedSpeed{45}}};
  const deadeye::VolleyQuery all{
      .projectile = one.projectile, .target_positions = positions, .target_velocities = velocities};
  for (std::string job; std::cin >> job;) {
    size_t hits = 0;
    const bool volley = job == "volley";
    const auto start = std::chrono::steady_clock::now();
    for (size_t row = 0; row < kRows; ++row) {
      if (volley) {
        hits += ComputeVolley(scene, all)->outcomes[row] == deadeye::Outcome::kHit;
        continue;
      }
      one.target.position = {positions[3 * row], positions[3 * row + 1], positions[3 * row + 2]};
      one.target.velocity = {velocities[3 * row], velocities[3 * row + 1], velocities[3 * row + 2]};
      hits += ComputeIntercept(scene, one)->outcome == deadeye::Outcome::kHit;
    }
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    std::cout << time.count() / kRows << ' ' << hits << '\n' << std::flush;
  }
}
