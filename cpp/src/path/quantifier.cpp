#include "path/quantifier.hpp"

namespace latentfit::path {
namespace {

// The other estimators take the quantifications of PLS-PM in the nearest mode.
Options as_plspm(Options options) {
  const Method method = options.method;
  for (Index q = 0; q < std::ssize(options.rules) && method != Method::plspm; ++q) {
    Rule& rule = options.rules[q];
    const bool regressed = method == Method::rgcca ? rule.tau == 0 : rule.formative;
    rule = {regressed ? Update::inverse : Update::covariance};
  }
  return options;
}

// Weighted isotonic regression, by the minimum lower sets algorithm. Levels of no weight take a
// neighbour's value.
void make_rising(std::vector<double>& values, const std::vector<double>& counts, Index levels) {
  for (Index first = 0; first < levels;) {
    // The next pool is the run from `first` with the lowest mean.
    double sum = 0, count = 0, lowest = std::numeric_limits<double>::infinity();
    Index end = levels;
    for (Index l = first; l < levels; ++l) {
      sum += counts[l] * values[l];
      count += counts[l];
      if (count > 0 && sum / count <= lowest) {
        lowest = sum / count;
        end = l + 1;
      }
    }
    for (; first < end; ++first) values[first] = count > 0 ? lowest : 0;
  }
}

}  // namespace

Quantifier::Quantifier(const Problem& problem, Sample& out, Covariance& covariance)
    : structure_(problem.structure),
      options_(as_plspm(problem.options)),
      out_(out),
      covariance_(covariance),
      sweep_(structure_, options_, structure_.blocks),
      columns_(out.values.cols, out.values.rows),
      scores_(structure_.blocks.count(), out.values.rows),
      row_weights_(out.values.rows),
      weights_(out.values.cols),
      inner_(scores_.rows),
      slopes_(out.values.cols),
      target_(out.values.rows) {
  const Sample& given = *problem.sample;
  array(out.values) = array(given.values);
  array(out.shift) = array(given.shift);
  if (given.has_gaps()) array(out.observed) = array(given.observed);
  for (const Category& category : options_.categories) {
    const Index j = category.column;
    Index block = 0;
    while (structure_.blocks.first(block + 1) <= j) ++block;
    std::vector<Index> codes(given.values.rows);
    for (Index i = 0; i < given.values.rows; ++i) {
      const bool missing = given.has_gaps() && given.observed(i, j) == 0;
      codes[i] = missing ? category.levels : Index(given.values(i, j) + given.shift(0, j));
    }
    const std::vector<double> zeros(category.levels + 1);
    variables_.push_back({category, block, std::move(codes), zeros, zeros});
    out.shift(0, j) = 0;
  }
}

// Returns the variance that the values had. If there was none, they all become 0.
double Quantifier::standardize(const Variable& variable, std::vector<double>& values) const {
  const auto counts = array(variable.counts.data(), variable.levels);
  auto own = array(as_row(values.data(), variable.levels), 0);
  const double observed = std::max(counts.sum(), 1.0), raw = (counts * own.square()).sum();
  own -= (counts * own).sum() / observed;
  const double squares = (counts * own.square()).sum();
  const double divisor = observed + (out_.missing == Missing::mean ? variable.counts.back() : 0);
  const bool varies = squares > square(kCollinear) * (raw + observed);
  own *= varies ? std::sqrt(divisor / squares) : 0;
  values.back() = 0;
  return varies ? squares / divisor : 0;
}

void Quantifier::write(const Variable& variable) {
  double* column = columns_.row(variable.column);
  for (Index i = 0; i < columns_.cols; ++i) {
    out_.values(i, variable.column) = column[i] = variable.values[variable.codes[i]];
  }
}

// The first scores are sums of the levels' ranks and of the standardised numeric indicators.
Outcome Quantifier::start(const double* weights) {
  given_ = weights;
  row_weights_ = 1;
  if (weights) row_weights_ = array(weights, row_weights_.size());
  weights_ = 1;
  for (Variable& variable : variables_) {
    std::ranges::fill(variable.counts, 0);
    for (Index i = 0; i < columns_.cols; ++i) variable.counts[variable.codes[i]] += row_weights_[i];
    double rank = 0;
    for (Index l = 0; l < variable.levels; ++l) variable.values[l] = rank += variable.counts[l] > 0;
    weights_[variable.column] = std::sqrt(standardize(variable, variable.values));
    write(variable);
  }
  const Outcome moments = covariance_.compute(weights);
  if (moments.status == Status::unpaired_indicator) return moments;
  for (Index i = 0; i < columns_.cols; ++i) {
    covariance_.standardize_row(i, slopes_.data());
    for (Index j = 0; j < columns_.rows; ++j) columns_(j, i) = slopes_[j];
  }
  return sweep_.begin(covariance_.working(), weights_.data());
}

// Fits the levels to `factor` times the target. Returns -1 if an ordinal indicator, which always
// rises, fits it by falling, and otherwise 1.
double Quantifier::requantify(Variable& variable, const double* target, double factor,
                              double& change) {
  rising_.assign(variable.values.size(), 0);
  for (Index i = 0; i < columns_.cols; ++i) {
    rising_[variable.codes[i]] += row_weights_[i] * target[i];
  }
  for (Index l = 0; l < variable.levels; ++l) {
    rising_[l] *= variable.counts[l] > 0 ? factor / variable.counts[l] : 0;
  }
  double opposed = 0;
  if (variable.ordinal) {
    falling_ = rising_;
    for (double& value : falling_) value = -value;
    make_rising(rising_, variable.counts, variable.levels);
    make_rising(falling_, variable.counts, variable.levels);
    opposed = standardize(variable, falling_);
  }
  const double agreeing = standardize(variable, rising_);
  if (agreeing == 0 && opposed == 0) return 1;
  const std::vector<double>& best = opposed > agreeing ? falling_ : rising_;
  for (Index l = 0; l < variable.levels; ++l) {
    if (variable.counts[l] > 0) change = std::max(change, std::abs(best[l] - variable.values[l]));
  }
  variable.values = best;
  write(variable);
  return opposed > agreeing ? -1 : 1;
}

Outcome Quantifier::requantify_block(Index q, double& change) {
  const Index first = structure_.blocks.first(q), size = structure_.blocks.size(q);
  const Rule& rule = options_.rules[q];
  const bool regressed = rule.update == Update::inverse ||
                         (rule.update == Update::pls && rule.components == size && rule.tau == 0);
  inner_ = 0;
  if (!sweep_.inner_weights(q, inner_.data())) return {Status::collinear_predecessors, q};
  combine_rows(inner_.data(), scores_, target_.data());
  if (regressed) {
    sweep_.propose(q, slopes_.data());
    const Span own = columns_.row_range(first, size);
    Row fitted(target_.size());
    combine_rows(slopes_.data(), own, fitted.data());
    // A PLS mode's proposal is for an inner estimate of unit variance.
    const double squares = (row_weights_ * fitted.square()).sum();
    const double factor = rule.update == Update::pls && squares > 0
                              ? (row_weights_ * fitted * target_).sum() / squares
                              : 1;
    slopes_.head(size) *= factor;
    target_ -= factor * fitted;
  }
  for (Variable& variable : variables_) {
    if (variable.block != q) continue;
    const Index j = variable.column;
    const double slope = regressed ? slopes_[j - first] : 0;
    // Following its weight's sign keeps a nominal indicator from turning over.
    const double sign = std::copysign(1.0, regressed ? slope : weights_[j]);
    target_ += slope * array(columns_, j);
    const double direction = requantify(variable, target_.data(), sign, change);
    target_ -= direction * slope * array(columns_, j);
  }
  return {};
}

Outcome Quantifier::step(double& change) {
  const Blocks& blocks = structure_.blocks;
  weights_ = array(sweep_.state.weights, 0);
  for (Index q = 0; q < blocks.count(); ++q) {
    combine_rows(&weights_[blocks.first(q)], columns_.row_range(blocks.first(q), blocks.size(q)),
                 scores_.row(q));
  }
  Outcome outcome;
  for (Index q = 0; q < blocks.count() && outcome.ok(); ++q) {
    if (std::ranges::count(variables_, q, &Variable::block)) outcome = requantify_block(q, change);
  }
  if (!outcome.ok()) return outcome;
  outcome = covariance_.compute(given_);
  if (outcome.status == Status::unpaired_indicator) return outcome;
  outcome = sweep_.begin(covariance_.working(), weights_.data());
  return outcome.ok() ? sweep_.step(change) : outcome;
}

// A nominal indicator's sign is free. It follows `like`, or else loads positively on a score that
// the block's other indicators orient.
void Quantifier::orient(const Solution* like) {
  const Blocks& blocks = structure_.blocks;
  const Span loadings = sweep_.state.products;
  Row anchors = Row::Ones(blocks.indicators());
  for (const Variable& variable : variables_) anchors[variable.column] = variable.ordinal;
  Index offset = 0;
  for (Variable& variable : variables_) {
    const Index q = variable.block, first = blocks.first(q);
    double agreement = like ? 0
                            : loadings(q, variable.column) *
                                  sign_of(&loadings(q, first), &anchors[first], blocks.size(q));
    for (Index l = 0; l < variable.levels && like; ++l) {
      const double before = (like->level_reference.empty() ? like->quantifications
                                                           : like->level_reference)[offset + l];
      if (!std::isnan(before)) agreement += variable.counts[l] * variable.values[l] * before;
    }
    offset += variable.levels;
    const double sign = !variable.ordinal && agreement < 0 ? -1 : 1;
    double neighbour = 0;
    for (Index l = 0; l < variable.levels; ++l) {
      if (variable.counts[l] > 0) neighbour = variable.values[l] *= sign;
      const bool unused = variable.counts[l] == 0;
      if (unused && !variable.ordinal) variable.values[l] = 0;
      if (unused && variable.ordinal && neighbour != 0) variable.values[l] = neighbour;
    }
    write(variable);
  }
}

Outcome Quantifier::run(const double* weights, const Solution* like, Solution& solution) {
  if (const Outcome started = start(weights); !started.ok()) return started;
  const Outcome outcome = iterate(
      options_, columns_.rows + columns_.cols / 16, solution.scaling,
      [&](double& change) { return step(change); }, [] { return kNaN; });
  if (!outcome.has_weights()) return outcome;
  orient(like);
  solution.quantifications.clear();
  solution.level_counts.clear();
  for (const Variable& variable : variables_) {
    for (Index l = 0; l < variable.levels; ++l) {
      solution.level_counts.push_back(variable.counts[l]);
      solution.quantifications.push_back(variable.counts[l] > 0 ? variable.values[l] : kNaN);
    }
  }
  return outcome;
}

}  // namespace latentfit::path
