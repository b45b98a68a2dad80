#include "runtime/discriminant.hpp"

#include <cmath>

#include "linalg/products.hpp"
#include "support/refuse.hpp"

namespace latentfit {

Discriminant::Discriminant(const Source& table) : table_(std::make_shared<Matrix>(copy_of(table))) {
  if (table.cols < 2 || table.rows != 2 * table.cols + 2 || !array(*table_).allFinite() ||
      !(array(*table_, table.rows - 1) > 0).all()) {
    refuse("the table of classes has the wrong shape or values");
  }
}

double Discriminant::apply(double* values, double* spare) const {
  const Matrix& table = *table_;
  const Index size = count();
  auto out = Row::Map(values, size), z = Row::Map(spare, size);
  for (Index k = 0; k < size; ++k) z[k] = (array(table, k) * out).sum();
  const auto distance = [&](Index k) { return (z - array(table, size + k)).square().sum(); };
  for (Index k = 0; k < size; ++k) out[k] = table(2 * size, k) - distance(k) / 2;
  if (!out.allFinite()) return (out = std::nan(""))[0];
  Index likeliest = 0;
  const double highest = out.maxCoeff(&likeliest);
  for (double& value : out) value = std::exp(value - highest);
  out /= out.sum();
  return distance(likeliest) / table(2 * size + 1, likeliest);
}

}  // namespace latentfit
