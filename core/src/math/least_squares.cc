#include "core/src/math/least_squares.h"

#include <cmath>
#include <cstddef>
#include <numeric>
#include <utility>

#include "core/src/math/constants.h"

namespace deadeye {
namespace {

using Column = LeastSquares::Column;

// A smaller share of a column, left over from the others, is rounding.
constexpr double kIndependentShare = 1e-10;

double Inner(const Column& a, const Column& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

// Takes the part along each unit vector out of `column`, and returns the sizes of those parts.
Column Project(std::span<const Column> units, Column& column) {
  Column parts;
  for (const Column& unit : units) {
    const double part = parts.emplace_back(Inner(unit, column));
    for (size_t i = 0; i < column.size(); ++i) column[i] -= part * unit[i];
  }
  return parts;
}

}  // namespace

LeastSquares::LeastSquares(std::vector<Column> columns) {
  for (Column& column : columns) {
    const double whole = std::sqrt(Inner(column, column));
    Column& parts = factor_.emplace_back(Project(basis_, column));
    const double left = std::sqrt(Inner(column, column));
    const bool independent = left > kIndependentShare * whole;
    parts.push_back(independent ? left : 0);
    for (double& value : column) value = independent ? value / left : 0;
    basis_.push_back(std::move(column));
  }
}

std::vector<double> LeastSquares::Solve(Column& values) const {
  Column weights = Project(basis_, values);
  for (size_t j = weights.size(); j-- > 0;) {
    weights[j] = factor_[j][j] > 0 ? weights[j] / factor_[j][j] : 0;
    for (size_t i = 0; i < j; ++i) weights[i] -= factor_[j][i] * weights[j];
  }
  return weights;
}

// The length of y in R' y = row.
double LeastSquares::StandardError(std::span<const double> row) const {
  Column y;
  for (size_t j = 0; j < factor_.size(); ++j) {
    const double left = row[j] - Inner(y, factor_[j]);
    if (factor_[j][j] == 0 && left != 0) return kInfinity;
    y.push_back(left == 0 ? 0 : left / factor_[j][j]);
  }
  return std::sqrt(Inner(y, y));
}

}  // namespace deadeye
