#include "path/predict.hpp"

#include "path/folds.hpp"
#include "path/structural.hpp"

namespace latentfit::path {
namespace {

// The constructs that predict q, and the coefficient of each.
std::vector<std::pair<Index, double>> equation(const Structure& structure, const Structural& fitted,
                                               Index q, Antecedents antecedents) {
  std::vector<std::pair<Index, double>> terms;
  if (antecedents == Antecedents::direct) {
    for (const Index p : structure.incoming[q]) {
      terms.emplace_back(structure.paths[p].from, fitted.coefficients[p]);
    }
    return terms;
  }
  for (const auto [from, to] : structure.reached) {
    if (to == q && structure.predecessors[from].empty()) {
      terms.emplace_back(from, fitted.effects(to, from));
    }
  }
  return terms;
}

// out = the least-squares prediction of `targets`, which are columns of r, from columns of `rows`.
void regress(Span r, Span targets, const std::vector<Index>& columns, Span rows, Span out) {
  const Index size = std::ssize(columns);
  const Matrix among(size, size), inverse(size, size), slopes(size, targets.cols);
  const Matrix chosen(rows.rows, size), spare(1, size);
  for (Index j = 0; j < size; ++j) {
    for (Index i = 0; i < size; ++i) among(j, i) = r(columns[j], columns[i]);
    for (Index i = 0; i < rows.rows; ++i) chosen(i, j) = rows(i, columns[j]);
  }
  invert_anyhow(among, inverse, spare.data);
  multiply(source(inverse), source(copy_of(source(targets), columns)), slopes);
  multiply(source(chosen), source(slopes), out);
}

}  // namespace

Predictions cross_predict(const Problem& problem, Rows labels, Antecedents antecedents) {
  const Structure& structure = problem.structure;
  const Blocks& blocks = structure.blocks;
  Index width = 0;
  for (const Index q : structure.endogenous) width += blocks.size(q);
  Predictions out;
  for (Matrix* part : {&out.model, &out.linear, &out.mean, &out.observed}) {
    *part = Matrix(problem.sample->values.rows, width);
    array(*part) = kNaN;
  }
  const auto visit = [&](const Fitter& fitter, Rows tested) -> Outcome {
    const Covariance& training = fitter.covariance;
    const Sample& sample = training.sample();
    Structural fitted(problem);
    if (const Outcome outcome = fitted.fit(fitter.solution); !outcome.ok()) {
      return outcome;
    }
    const Index count = std::ssize(tested);
    const Matrix rows(count, blocks.indicators()), scores(count, blocks.count());
    for (Index i = 0; i < count; ++i) {
      training.standardize_row(tested[i], rows.row(i));
      fitter.score(rows.row(i), scores.row(i));
    }
    Index column = 0;
    for (const Index q : structure.endogenous) {
      const auto terms = equation(structure, fitted, q, antecedents);
      const Matrix linear(count, blocks.size(q));
      array(linear) = kNaN;
      if (const Span r = training.correlations; r.rows > 0) {
        std::vector<Index> columns;
        for (const auto& [k, slope] : terms) {
          for (Index j = blocks.first(k); j < blocks.first(k + 1); ++j) columns.push_back(j);
        }
        regress(r, blocks.columns(r, q), columns, rows, linear);
      }
      for (Index i = 0; i < count; ++i) {
        double score = 0;
        for (const auto& [k, slope] : terms) score += slope * scores(i, k);
        for (Index own = 0; own < blocks.size(q); ++own) {
          const Index j = blocks.first(q) + own, to = column + own;
          const double mean = out.mean(tested[i], to) = sample.shift(0, j) + training.mean(j);
          out.observed(tested[i], to) = sample.shift(0, j) + sample.values(tested[i], j);
          out.model(tested[i], to) = mean + training.sd(j) * fitter.solution.cross(q, j) * score;
          out.linear(tested[i], to) = mean + training.sd(j) * linear(i, own);
        }
      }
      column += blocks.size(q);
    }
    return {};
  };
  // A score or a quantification that serves as an indicator must keep its sign from fold to fold.
  Fitter whole(problem);
  const bool aligned = whole.has_own_rows() && whole.fit(nullptr).has_weights();
  out.outcomes = for_each_fold(problem, labels, visit, aligned ? &whole.solution : nullptr);
  return out;
}

}  // namespace latentfit::path
