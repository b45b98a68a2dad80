#include "regression/operators.hpp"

#include "linalg/gram.hpp"
#include "linalg/tridiagonal.hpp"

namespace latentfit {
namespace {

// The ratio of strengths that a Gram matrix can carry with room to spare. After a rotation the
// rounding of every column reaches every coordinate, which leaves less.
constexpr double kGramRatio = 3e5;
double rotated_ratio(Index size) { return std::max(10.0, kGramRatio / double(size)); }

// Passes that alternate in direction find the end of the last one still in cache.
// h = Z'(weights * Z u) for every row of u, with each fold's left-out rows dropped from its row.
class Normal {
 public:
  Normal(const Source& z, const double* weights, std::span<const Fold> folds)
      : z_(z), weights_(weights), folds_(folds) {}

  void apply(Span u, Span h, Span scores, bool backwards) const {
    const bool fused = BlockReader(z_, z_.rows).has_whole_rows() &&
                       (u.rows == 1 || u.rows * z_.cols <= kBlock / 2) &&
                       (z_.is_row_major() || z_.rows >= 1024);
    if (!fused) {
      const Matrix t(u.rows, z_.rows);
      two_products(z_, 0, u, t, h, scores, Write::assign);
      return;
    }
    const double work = double(z_.rows * z_.cols) * double(std::max<Index>(2 * u.rows, 6));
    const bool alone = u.rows == 1 && folds_[0].left_out.empty() && !folds_[0].weights;
    const auto in_one_pass = [&](const Source& block, Index first, double* t, Span sums) {
      kernels().normal_pass(block, u.data, weights_ ? weights_ + first : nullptr,
                            scores.data ? scores.data + first : t, sums.data);
    };
    const Index max_parts = std::min<Index>(32, z_.rows / (z_.is_row_major() ? 64 : 256));
    sum_in_parts(
        z_.rows, max_parts, work, h,
        [&](Index begin, Index count, Span sums) {
          if (alone && z_.element == Element::f32 && z_.col_bytes == Index{sizeof(float)} &&
              z_.col_shift) {
            const Matrix t(1, scores.data ? 0 : count);
            const Index step = round_up(1 + 64 * kBlock / z_.cols, kLine);
            for (Index i = 0; i < count; i += step, checkpoint()) {
              in_one_pass(z_.row_range(begin + i, std::min(step, count - i)), begin + i, t.data,
                          sums);
            }
            return;
          }
          BlockReader reader(z_, z_.rows);
          const Matrix t(u.rows, std::min(reader.height(), count));
          reader.for_each(begin, count, [&](const Source& block, Index first, Index) {
            if (alone && block.has_plain_rows()) return in_one_pass(block, first, t.data, sums);
            two_products(block, first, u, t.col_range(0, block.rows), sums, scores, Write::add);
          });
        },
        backwards);
  }

 private:
  void two_products(const Source& block, Index first, Span u, Span t, Span h, Span scores,
                    Write write) const {
    multiply(source(u), block.transposed(), t);
    if (scores.data) array(scores.col_range(first, t.cols)) = array(t);
    for (Index f = 0; f < t.rows; ++f) {
      const Fold& fold = folds_[std::size_t(f)];
      if (const double* w = fold.weights ? fold.weights : weights_)
        array(t, f) *= array(w + first, t.cols);
      const Rows rows = fold.left_out;
      for (auto i = std::ranges::lower_bound(rows, first); i != rows.end() && *i < first + t.cols;
           ++i) {
        t(f, *i - first) = 0;
      }
    }
    multiply(source(t), block, h, write);
  }

  Source z_;
  const double* weights_;
  std::span<const Fold> folds_;
};

class DataOperator : public Operator {
 public:
  explicit DataOperator(const Problem& problem) : data_(problem.data) {}

  void apply(const Block& block) const override {
    Normal(data_.x, data_.weights, block.folds)
        .apply(block.u, block.h, block.scores, block.step % 2 == 0);
  }
  bool gives_scores() const override { return true; }

 private:
  Data data_;
};

// An operator over all rows, from which each fold's left-out rows are then taken away.
class DowndatedOperator : public Operator {
 public:
  explicit DowndatedOperator(const Problem& problem) : weights_(problem.data.weights) {}

  bool wants_left_out() const final { return true; }

  void apply(const Block& block) const final {
    apply_all(block);
    constexpr Index step = 64;
    double minus_w[step], t[step];
    Index position = 0;
    for (Index f = 0; f < block.u.rows; ++f) {
      const Selection rows = block.folds[std::size_t(f)].left_out;
      for (Index first = 0; first < rows.count; first += step) {
        const Index count = std::min(step, rows.count - first);
        for (Index i = 0; i < count; ++i) minus_w[i] = weights_ ? -weights_[rows[first + i]] : -1;
        kernels().normal_pass(source(block.left_out.row_range(position + first, count)),
                              block.u.row(f), minus_w, t, block.h.row(f));
      }
      position += rows.count;
    }
  }

 private:
  virtual void apply_all(const Block& block) const = 0;

  const double* weights_;
};

class FactorOperator : public DowndatedOperator {
 public:
  explicit FactorOperator(const Problem& problem)
      : DowndatedOperator(problem),
        factor_(triangular_factor(problem.data.x, problem.data.weights)) {}

 private:
  void apply_all(const Block& block) const override {
    const std::vector<Fold> whole(block.folds.size());
    Normal(source(factor_), nullptr, whole).apply(block.u, block.h, {}, false);
  }

  Matrix factor_;
};

Matrix diagonal_of(Span square) {
  Matrix diagonal(1, square.rows);
  for (Index i = 0; i < square.rows; ++i) diagonal(0, i) = square(i, i);
  return diagonal;
}

Matrix head_of(const Problem& problem, Index depth) {
  // Rotated coordinates have their strong directions apart already.
  if (problem.is_rotated) return {};
  return find_head(problem.data.x, problem.data.weights, depth, kGramRatio);
}

// h = [V' I] M [V' I]' u, with M and the head V as in linalg/gram.hpp.
void apply_gram(Span gram, const Matrix& head, const Matrix& diagonal, Span u, Span h,
                double* rounding) {
  const Index k = head.rows;
  const Matrix peeled = k > 0 ? Matrix(2 * u.rows, gram.cols) : Matrix();
  const Span in = k > 0 ? peeled.row_range(0, u.rows) : u;
  const Span out = k > 0 ? peeled.row_range(u.rows, u.rows) : h;
  if (k > 0) {
    multiply(source(u), source(head).transposed(), in.col_range(0, k));
    kernels().load(source(u), nullptr, in.col_range(k, u.cols));
  }
  // M is symmetric, so either form of the product serves. Inner products stream best.
  multiply(source(in), u.rows <= 2 ? source(gram).transposed() : source(gram), out);
  for (Index f = 0; f < u.rows; ++f) {
    rounding[f] = kernels().weighted_square(in.row(f), diagonal.data, in.cols);
  }
  if (k > 0) {
    kernels().load(source(out.col_range(k, h.cols)), nullptr, h);
    multiply(source(out.col_range(0, k)), source(head), h, Write::add);
  }
}

class GramOperator : public DowndatedOperator {
 public:
  GramOperator(const Problem& problem, Index depth)
      : DowndatedOperator(problem),
        head_(head_of(problem, depth)),
        gram_(gram(problem.data.x, problem.rows(), problem.data.weights, head_)),
        diagonal_(diagonal_of(gram_)) {}

 private:
  void apply_all(const Block& block) const override {
    apply_gram(gram_, head_, diagonal_, block.u, block.h, block.rounding);
  }

  Matrix head_, gram_, diagonal_;
};

class FoldGramOperator : public Operator {
 public:
  FoldGramOperator(const Problem& problem, std::span<const Fold> folds, Index depth)
      : head_(head_of(problem, depth)), grams_(std::size_t(folds.back().id + 1)) {
    std::vector<bool> in_a_fold(std::size_t(problem.rows()));
    for (const Fold& fold : folds) {
      for (const Index i : fold.left_out) in_a_fold[std::size_t(i)] = true;
    }
    std::vector<Index> others;
    for (Index i = 0; i < problem.rows(); ++i) {
      if (!in_a_fold[std::size_t(i)]) others.push_back(i);
    }
    const auto gram_of = [&](Rows rows) {
      return gram(problem.data.x, rows, problem.data.weights, head_);
    };
    const Matrix total = gram_of(others);
    const double size = double(total.rows * total.rows);
    const Stage stage("cross-products", std::ssize(folds));
    parallel_for(std::ssize(folds), double(problem.rows()) * size, [&](Index f) {
      const Fold& fold = folds[std::size_t(f)];
      grams_[std::size_t(fold.id)] = gram_of(fold.left_out);
      stage.advance(1);
    });
    parallel_ranges(total.rows, 16, 8 * size * double(folds.size()), [&](Index first, Index count) {
      const auto part = [&](const Fold& fold) {
        return array(grams_[std::size_t(fold.id)].row_range(first, count));
      };
      auto sum = array(total.row_range(first, count));
      for (const Fold& fold : folds) sum += part(fold);
      for (const Fold& fold : folds) part(fold) = sum - part(fold);
    });
    diagonal_ = diagonal_of(total);
  }

  void apply(const Block& block) const override {
    for (Index f = 0; f < block.u.rows; ++f) {
      apply_gram(grams_[std::size_t(block.folds[std::size_t(f)].id)], head_, diagonal_,
                 block.u.row_range(f, 1), block.h.row_range(f, 1), block.rounding + f);
    }
  }

 private:
  Matrix head_, diagonal_;
  std::vector<Matrix> grams_;  // by fold id
};

// X'X is [A B; B' T]: dense in the head's rows and columns, and tridiagonal beyond them.
class TridiagonalOperator : public DowndatedOperator {
 public:
  TridiagonalOperator(const Problem& problem, Matrix head_rows, Matrix bands)
      : DowndatedOperator(problem), head_rows_(std::move(head_rows)), bands_(std::move(bands)) {}

  bool is_quick() const override { return true; }

 private:
  void apply_all(const Block& block) const override {
    const Index k = head_rows_.rows, tail = bands_.cols;
    for (Index f = 0; f < block.u.rows; ++f) {
      const double* u = block.u.row(f);
      kernels().tridiagonal_product(bands_.row(0), bands_.row(1), u + k, block.h.row(f) + k, tail);
      block.rounding[f] = 0;
      for (Index i = 0; i < k; ++i) block.rounding[f] += head_rows_(i, i) * u[i] * u[i];
    }
    if (k == 0) return;
    multiply(source(block.u), source(head_rows_).transposed(), block.h.col_range(0, k));
    multiply(source(block.u.col_range(0, k)), source(head_rows_.col_range(k, tail)),
             block.h.col_range(k, tail), Write::add);
  }

  Matrix head_rows_, bands_;
};

}  // namespace

std::unique_ptr<Operator> make_operator(Product product, const Problem& problem,
                                        std::span<const Fold> folds, Index depth) {
  switch (product) {
    case Product::factor: return std::make_unique<FactorOperator>(problem);
    case Product::gram: return std::make_unique<GramOperator>(problem, depth);
    case Product::fold_grams: return std::make_unique<FoldGramOperator>(problem, folds, depth);
    default: return std::make_unique<DataOperator>(problem);
  }
}

Rotation compress(const Problem& problem, Index depth) {
  Coordinates coordinates = row_coordinates(problem.data.x, depth, rotated_ratio(problem.rows()));
  if (coordinates.rows.rows == 0) return {};
  return {std::make_unique<Problem>(std::move(coordinates.rows), problem), coordinates.head,
          coordinates.error};
}

Rotation tridiagonalize(const Problem& problem, Index head, Index depth) {
  const Source& x = problem.data.x;
  const Matrix basis = problem.is_rotated
                           ? Matrix()
                           : find_head(x, problem.data.weights, depth, rotated_ratio(x.cols));
  head += basis.rows;
  Matrix rows(x.rows, basis.rows + x.cols);
  parallel_ranges(x.rows, 192, 16.0 * double(x.rows * x.cols), [&](Index first, Index count) {
    load_peeled(x, x.rows, first, basis, rows.row_range(first, count));
  });
  // The rows' zero padding gives the Gram matrix the zero border that Tridiagonal needs.
  const Index size = rows.cols, tail = size - head;
  const Matrix squared =
      gram(source(rows.col_range(0, round_up(size, kLine))), x.rows, problem.data.weights, {});
  Matrix head_rows = copy_of(source(squared.row_range(0, head).col_range(0, size)));
  Tridiagonal reduced(squared.row_range(head, tail).col_range(head, tail));
  reduced.rotate(head_rows.col_range(head, tail));
  reduced.rotate(rows.col_range(head, tail));

  Rotation result{std::make_unique<Problem>(std::move(rows), problem), head};
  result.error.rounding = array(result.problem->total.x(), 0).tail(tail).sum();
  result.product = std::make_unique<TridiagonalOperator>(*result.problem, std::move(head_rows),
                                                         std::move(reduced.bands));
  return result;
}

}  // namespace latentfit
