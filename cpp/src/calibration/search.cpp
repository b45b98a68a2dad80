#include "calibration/search.hpp"

#include <deque>
#include <numeric>

#include "calibration/groups.hpp"
#include "calibration/selection.hpp"
#include "support/random.hpp"
#include "support/refuse.hpp"

namespace latentfit {
namespace {

// Every fold, and every pair of folds. A row's prediction without its own fold and fold j is in
// layer j, so the layer of its own fold holds its plain cross-validated prediction.
class NestedFolds {
 public:
  explicit NestedFolds(std::span<const Index> labels) : singles(labels), labels_(labels) {
    const auto each = singles.folds();
    if (each.size() < 3 || std::ssize(each) > kMostOuterFolds ||
        std::ranges::max(labels) >= std::ssize(each) || std::ranges::min(labels) < 0) {
      refuse("a nested cross-validation needs from 3 to ", kMostOuterFolds, " folds, got ",
             each.size());
    }
    for (const Fold& one : each) {
      for (const Fold& other : each.first(std::size_t(one.id) + 1)) {
        auto& rows = rows_.emplace_back();
        std::ranges::set_union(one.left_out, other.left_out, std::back_inserter(rows));
        folds.push_back({rows, rows, std::ssize(folds)});
        sums_.push_back(one.id + other.id);
      }
    }
  }

  Layers layers() const {
    return {std::ssize(singles.folds()), [this](const Fold& fold, Index row) {
              return sums_[std::size_t(fold.id)] - labels_[std::size_t(row)];
            }};
  }

  LabelledFolds singles;
  std::vector<Fold> folds;

 private:
  std::span<const Index> labels_;
  std::deque<std::vector<Index>> rows_;
  std::vector<Index> sums_;
};

class Searcher {
 public:
  Searcher(const Data& data, std::span<const std::vector<StepSpec>> candidates,
           std::span<const Index> groups, std::span<const Index> labels, Options options,
           std::optional<Rule> rule)
      : y_(data.y),
        candidates_(candidates),
        nested_(labels),
        options_(options),
        rule_(rule),
        select_(make_selector(data.y, groups, options)),
        stage_("searching", std::ssize(candidates)) {
    const Index fewest = check_folds(y_.rows, nullptr, nested_.folds, true).fewest_rows;
    options_.components =
        std::max<Index>(1, std::min({options.components, fewest - 1, data.x.cols}));
    const Index size = std::ssize(candidates), k = std::ssize(nested_.singles.folds());
    result_ = {Matrix(size, k + 1), Matrix(size, k + 1),
               Matrix(size, options_.components * y_.cols), Matrix(y_.rows, y_.cols)};
    outer_ = Matrix(size, y_.rows * y_.cols);
    if (size == 1) result_.layers = Matrix(k, outer_.cols);
  }

  // `x` is what the first `depth` steps of all of `members` give.
  void walk(const Source& x, const Axis& axis, std::vector<Index> members, std::size_t depth) {
    std::vector<Index> alone;
    while (!members.empty()) {
      const auto& steps = steps_of(members[0]);
      const bool shareable = depth < steps.size() && !steps[depth].learns();
      const auto rest = std::stable_partition(members.begin() + 1, members.end(), [&](Index c) {
        return shareable && depth < steps_of(c).size() && steps_of(c)[depth] == steps[depth];
      });
      const std::vector<Index> alike(members.begin(), rest);
      members.erase(members.begin(), rest);
      if (alike.size() == 1) {
        alone.push_back(alike[0]);
        continue;
      }
      const Recipe step = blaming(alike[0], [&] { return Recipe(axis, {steps[depth]}); });
      const Matrix next = blaming(alike[0], [&] { return step.transform(x); });
      walk(source(next), step.output(), alike, depth + 1);
    }
    // Large spectra keep the threads busy one candidate at a time, in less memory.
    const double work = x.rows * x.cols < (1 << 20) ? kParallelWork : 0;
    if (!alone.empty())
      parallel_for(std::ssize(alone), work, [&](Index turn) {
        const Index c = alone[std::size_t(turn)];
        judge(c, blaming(c, [&] {
                return FoldSpectra(x, axis, std::span(steps_of(c)).subspan(depth), select_)
                    .validate(y_, options_, nested_.folds, nested_.layers());
              }));
        stage_.advance(1);
      });
  }

  Search finish() && {
    for (const Fold& fold : nested_.singles.folds()) {
      Index best = 0;
      array(result_.scores).col(fold.id).minCoeff(&best);
      for (const Index i : fold.predicted)
        std::copy_n(&outer_(best, i * y_.cols), y_.cols, result_.predictions.row(i));
    }
    return std::move(result_);
  }

 private:
  const std::vector<StepSpec>& steps_of(Index c) const { return candidates_[std::size_t(c)]; }

  template <class Work>
  static auto blaming(Index candidate, const Work& work) -> decltype(work()) {
    try {
      return work();
    } catch (const std::invalid_argument& error) {
      throw BadCandidate(candidate, error.what());
    }
  }

  void judge(Index c, const CrossValidation& found) {
    const Index m = y_.cols;
    const auto choose = [&](Span predictions, Index column) {
      Errors errors = pooled_errors(source(predictions), y_, nullptr);
      const Row shares = equal_shares(errors);
      const Index count = rule_ ? choose_components(errors, *rule_, shares) : options_.components;
      result_.counts(c, column) = double(count);
      result_.scores(c, column) = (array(errors.squares, count) * shares).sum();
      return errors;
    };
    const Matrix plain(found.predictions.rows, y_.rows * m);
    for (const Fold& fold : nested_.singles.folds()) {
      const Span layer = found.layer(fold.id);
      for (const Index i : fold.predicted) {
        array(plain.col_range(i * m, m)) = array(layer.col_range(i * m, m));
        layer(0, i * m) = std::numeric_limits<double>::quiet_NaN();
      }
      choose(layer, fold.id);
      if (result_.layers.data)
        array(result_.layers, fold.id) = array(layer, Index(result_.counts(c, fold.id)));
      const double* chosen = plain.row(Index(result_.counts(c, fold.id)));
      for (const Index i : fold.predicted) std::copy_n(chosen + i * m, m, &outer_(c, i * m));
    }
    const Errors errors = choose(plain, result_.counts.cols - 1);
    array(Span{result_.squares.row(c), plain.rows - 1, m, m}) =
        array(errors.squares.row_range(1, plain.rows - 1));
  }

  Source y_;
  std::span<const std::vector<StepSpec>> candidates_;
  NestedFolds nested_;
  Options options_;
  std::optional<Rule> rule_;
  Selector select_;
  Stage stage_;
  Search result_;
  Matrix outer_;  // per candidate: each row's prediction at the count that its outer fold chose
};

void check(const Data& data, std::span<const Index> per_row) {
  check_shapes(data);
  require_finite(data.y, "y");
  if (std::ssize(per_row) != data.x.rows || std::ranges::min(per_row) < 0 ||
      std::ranges::max(per_row) >= data.x.rows) {
    refuse("each row needs a group and a fold");
  }
}

}  // namespace

BadCandidate::BadCandidate(Index number, const char* cause)
    : std::invalid_argument(joined(cause, " [candidate ", number, "]")) {}

Search search(const Data& data, const Axis& axis, std::span<const std::vector<StepSpec>> candidates,
              std::span<const Index> groups, std::span<const Index> labels, Options options,
              std::optional<Rule> rule) {
  check(data, groups);
  check(data, labels);
  if (candidates.empty()) refuse("there are no candidates");
  Searcher searcher(data, candidates, groups, labels, options, rule);
  std::vector<Index> all(candidates.size());
  std::iota(all.begin(), all.end(), 0);
  searcher.walk(data.x, axis, std::move(all), 0);
  return std::move(searcher).finish();
}

std::vector<Index> deal(std::span<const Index> groups, Index folds, std::uint64_t seed,
                        Index repeat) {
  std::vector<Index> turns(std::size_t(std::ranges::max(groups) + 1)), labels;
  std::iota(turns.begin(), turns.end(), 0);
  Random random(seed, repeat);
  shuffle(turns, random);
  for (const Index group : groups) labels.push_back(turns[std::size_t(group)] % folds);
  return labels;
}

Matrix repeated_press(const Data& data, const Axis& axis, std::span<const StepSpec> steps,
                      std::span<const Index> groups, Index folds, Index repeats, std::uint64_t seed,
                      Options options) {
  check(data, groups);
  const Index n = data.x.rows, m = data.y.cols, samples = std::ranges::max(groups) + 1;
  if (folds < 2 || folds > samples)
    refuse(folds, " folds are impossible with ", samples, " samples");
  options.components = component_count(options, n, data.x.cols, false);
  const FoldSpectra spectra(data.x, axis, steps, make_selector(data.y, groups, options));
  Matrix press(repeats, options.components * m);
  // The repeats of a batch share one operator, and their predictions are held together.
  const Index batch = std::clamp<Index>((1 << 23) / (n * press.cols), 1, 256);
  const Stage stage("repeating", repeats);
  for (Index first = 0; first < repeats; first += batch) {
    const Index count = std::min(batch, repeats - first);
    std::vector<LabelledFolds> schemes;
    std::vector<Fold> all;
    std::vector<Index> layer;
    for (Index r = 0; r < count; ++r) {
      for (const Fold& fold : schemes.emplace_back(deal(groups, folds, seed, first + r)).folds()) {
        all.push_back({fold.left_out, fold.predicted, std::ssize(all)});
        layer.push_back(r);
      }
    }
    const CrossValidation found = spectra.validate(
        data.y, options, all,
        {count, [&](const Fold& fold, Index) { return layer[std::size_t(fold.id)]; }});
    for (Index r = 0; r < count; ++r) {
      const Span predictions = found.layer(r).row_range(1, options.components);
      array(Span{press.row(first + r), options.components, m, m}) =
          array(pooled_errors(source(predictions), data.y, nullptr).squares);
    }
    stage.advance(count);
  }
  return press;
}

}  // namespace latentfit
