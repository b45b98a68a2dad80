#include <pybind11/stl.h>

#include "areas.hpp"
#include "arrays.hpp"
#include "long_call.hpp"
#include "regression/cross_validate.hpp"
#include "regression/errors.hpp"

namespace latentfit::bindings {
namespace {

using namespace pybind11::literals;
using Indices = py::array_t<Index, py::array::c_style>;

// Lists of rows, stored end to end: list f is rows[starts[f]:starts[f + 1]]. They are copied, so
// that another Python thread cannot change them once they have been checked.
class Lists {
 public:
  explicit Lists(const std::pair<Indices, Indices>& lists)
      : rows_(lists.first.data(), lists.first.data() + lists.first.size()),
        starts_(lists.second.data(), lists.second.data() + lists.second.size()) {
    if (starts_.empty() || starts_.front() < 0 || starts_.back() > std::ssize(rows_) ||
        !std::ranges::is_sorted(starts_)) {
      throw py::value_error("the folds' starts do not fit their rows");
    }
  }

  std::size_t size() const { return starts_.size() - 1; }
  Rows operator[](std::size_t f) const {
    return {rows_.data() + starts_[f], rows_.data() + starts_[f + 1]};
  }

 private:
  std::vector<Index> rows_, starts_;
};

py::tuple run_folds(py::handle x, py::handle y, py::handle weights, Index components, int scaling,
                    const std::pair<Indices, Indices>& left_out_rows,
                    const std::pair<Indices, Indices>& predicted_rows, py::handle make_progress,
                    const std::optional<std::string>& route) {
  const Data data = data_of(x, y, weights);
  Options options{components, scaling_of(scaling)};
  if (route) options.route = Route::named(*route);
  const Lists left_out(left_out_rows), predicted(predicted_rows);
  if (left_out.size() != predicted.size()) throw py::value_error("the fold counts differ");
  std::vector<Fold> folds(left_out.size());
  for (std::size_t f = 0; f < folds.size(); ++f) folds[f] = {left_out[f], predicted[f], Index(f)};

  CrossValidation result;
  long_call(make_progress, [&] { result = cross_validate(data, options, folds); });
  return py::make_tuple(adopt(std::move(result.predictions)),
                        Indices(std::ssize(result.fold_components), result.fold_components.data()),
                        result.routes);
}

py::tuple errors_of(py::handle predictions, py::handle y, py::handle weights) {
  const Source predicted = view(predictions, Vector::refused), observed = view(y);
  if (!predicted.has_plain_rows() || predicted.rows < 1 || observed.cols < 1 ||
      predicted.cols != observed.rows * observed.cols) {
    throw py::value_error("the predictions do not match y");
  }
  const double* row_weights = optional_vector(weights, observed.rows);
  Errors errors;
  long_call(py::none(), [&] { errors = pooled_errors(predicted, observed, row_weights); });
  return py::make_tuple(adopt(std::move(errors.squares)), adopt(std::move(errors.sums)),
                        adopt(std::move(errors.total_squares)), errors.weight, errors.rows);
}

}  // namespace

void bind_validation(py::module_& module) {
  module.def("cross_validate", &run_folds, "x"_a, "y"_a, "weights"_a, "components"_a, "scaling"_a,
             "left_out"_a, "predicted"_a, "make_progress"_a = py::none(), "route"_a = py::none());
  module.def("pooled_errors", &errors_of, "predictions"_a, "y"_a, "weights"_a);
}

}  // namespace latentfit::bindings
