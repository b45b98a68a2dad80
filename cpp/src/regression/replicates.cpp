#include "regression/replicates.hpp"

#include "linalg/quantiles.hpp"
#include "support/random.hpp"
#include "support/refuse.hpp"

namespace latentfit {
namespace {

Matrix make_room(const Data& data, Index refits) {
  const Index width = data.x.cols * (data.y.cols + 1);
  if (double(refits) * double(width) > double(kMostReplicateCells)) {
    refuse(refits, " refits of ", width, " coefficients and VIP are more than the limit of ",
           kMostReplicateCells, " numbers; use fewer folds or resamples");
  }
  return Matrix(refits, width);
}

void refit_all(const Data& data, const Options& options, std::span<const Fold> folds,
               bool as_scaled, Span out) {
  const Index p = data.x.cols, m = data.y.cols;
  const bool x_scaled = as_scaled && options.scaling != Scaling::none;
  const bool y_scaled = as_scaled && options.scaling == Scaling::xy;
  const Collector collect = [&](const Problem&, const Fold& fold, Components& found) {
    const Span coefficients{out.row(fold.id), m, p, p};
    const Source rotations = found.directions();
    const Matrix factors(m, found.count);
    for (Index k = 0; k < m; ++k) {
      for (Index a = 0; a < found.count; ++a) {
        factors(k, a) = found.y_loadings(a, k) * (y_scaled ? 1 : found.y_unit(k));
      }
    }
    array(coefficients) = 0;
    if (found.count > 0) multiply(source(factors), rotations, coefficients, Write::add);
    const auto scale = array(found.x_vectors, kScale);
    if (x_scaled) array(coefficients).rowwise() *= Row((scale > 0).select(scale.inverse(), 0.0));
    write_vip(found.weights.row_range(0, found.count), found.y_loadings, found.score_squares(),
              (scale > 0).count(), as_row(out.row(fold.id) + m * p, p));
    return found.error(nullptr) <= kAcceptedError;
  };
  Validator(data, options, folds, {.vectors = true}).run(collect);
}

}  // namespace

Matrix jackknife(const Data& data, const Options& options, std::span<const Fold> folds,
                 bool as_scaled) {
  Matrix replicates = make_room(data, std::ssize(folds));
  refit_all(data, options, folds, as_scaled, replicates);
  return replicates;
}

void draw_resample(std::span<const Rows> groups, std::uint64_t seed, Index number, Span counts) {
  array(counts) = 0;
  Random random(seed, number);
  for (std::size_t draw = 0; draw < groups.size(); ++draw) {
    for (const Index i : groups[random() % groups.size()]) ++counts(0, i);
  }
}

Matrix bootstrap(const Data& data, const Options& options, std::span<const Rows> groups,
                 Index resamples, std::uint64_t seed, bool as_scaled) {
  Matrix replicates = make_room(data, resamples);
  // Resamples are drawn in batches, so that their weights take little memory.
  const Index n = data.x.rows, batch = std::min(resamples, 48 * (1 + (1 << 15) / n));
  const Matrix weights(batch, n);
  const Stage stage("resampling", resamples);
  for (Index first = 0; first < resamples; first += batch) {
    std::vector<Fold> folds(std::size_t(std::min(batch, resamples - first)));
    const Index size = std::ssize(folds);
    parallel_ranges(size, 16, 200.0 * double(size * n), [&](Index begin, Index count) {
      for (Index f = begin; f < begin + count; ++f) {
        draw_resample(groups, seed, first + f, weights.row_range(f, 1));
        folds[std::size_t(f)] = {{}, {}, f, weights.row(f)};
      }
    });
    refit_all(data, options, folds, as_scaled, replicates.row_range(first, size));
    stage.advance(size);
  }
  return replicates;
}

Matrix percentile_intervals(Span replicates, double level) {
  Matrix result(3, replicates.cols);
  parallel_ranges(
      replicates.cols, 32, 64.0 * double(replicates.rows * replicates.cols),
      [&](Index first, Index count) {
        const Matrix block = copy_of(source(replicates.col_range(first, count)).transposed()),
                     shares(count, 2);
        for (Index j = 0; j < count; ++j) {
          const auto values = array(block, j);
          result(0, first + j) =
              std::sqrt((values - values.mean()).square().sum() / double(block.cols - 1));
          array(shares, j) << (1 - level) / 2, (1 + level) / 2;
        }
        array(result.row_range(1, 2).col_range(first, count)) =
            array(quantiles(source(block), source(shares))).transpose();
      });
  return result;
}

Matrix jackknife_errors(Span replicates) {
  const double g = double(replicates.rows);
  Matrix errors = Matrix::zeros(1, replicates.cols);
  Row mean = Row::Zero(replicates.cols);
  for (Index f = 0; f < replicates.rows; ++f) mean += array(replicates, f) / g;
  for (Index f = 0; f < replicates.rows; ++f)
    array(errors, 0) += (array(replicates, f) - mean).square();
  array(errors) = (array(errors) * (g - 1) / g).sqrt();
  return errors;
}

}  // namespace latentfit
