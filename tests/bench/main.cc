#include "tests/bench/table.h"

int main(int argc, char** argv) {
  deadeye::bench::AddVacuumRows();
  deadeye::bench::AddDampedRows();
  deadeye::bench::AddDragRows();
  deadeye::bench::AddScalingRows();
  deadeye::bench::AddGameRows();
  deadeye::bench::AddOpponentRows();
  deadeye::bench::AddRollRows();
  return deadeye::bench::RunTable(argc, argv);
}
