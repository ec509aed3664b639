#pragma once

#include <span>
#include <vector>

namespace deadeye {

// Linear least squares over a few long columns, by modified Gram-Schmidt.
class LeastSquares {
 public:
  using Column = std::vector<double>;

  // A column that adds nothing to those before it gets a weight of 0.
  explicit LeastSquares(std::vector<Column> columns);

  // The weights whose sum of columns is nearest `values`, which is left as the residual.
  std::vector<double> Solve(Column& values) const;

  // The standard error of the sum of `row` times the weights, for values with a standard error of
  // 1. Infinity where the columns do not fix that sum.
  double StandardError(std::span<const double> row) const;

 private:
  std::vector<Column> basis_;   // Q: orthonormal, or zero.
  std::vector<Column> factor_;  // R, by columns.
};

}  // namespace deadeye
