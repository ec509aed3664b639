// The table that the benchmarks fill: each row is timed, and shown as a ratio to another row.
#pragma once

#include <cstddef>
#include <functional>
#include <string>

namespace deadeye::bench {

// The row that rows with a game's features stand beside.
inline constexpr char kUnit[] = "game/plain drag";

struct Row {
  std::string name;
  std::string beside;  // The row to compare with, if any.
  size_t shots = 0;    // In one run.
  std::function<void()> run;
  std::string note;         // What the speed costs, such as lost roots.
  bool wrong = false;       // Fails the program.
  bool wall_clock = false;  // Else it counts the time on the CPU.
};

// Rows are printed in the order they are added.
void AddRow(Row row);

// Runs the rows as Google Benchmark's flags say, prints the table, and returns the exit code.
int RunTable(int argc, char** argv);

void AddVacuumRows();
void AddDampedRows();
void AddDragRows();
void AddScalingRows();
void AddGameRows();
void AddOpponentRows();
void AddRollRows();

}  // namespace deadeye::bench
