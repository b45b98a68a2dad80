#include "runtime/model_file.hpp"

#include <cmath>

#include "support/files.hpp"
#include "support/refuse.hpp"

namespace latentfit {
namespace {

Source as_matrix(std::span<const double> values) {
  return row_major(values.data(), 1, std::ssize(values), 0);
}

std::string step_name(std::size_t number) { return "step." + std::to_string(number); }

Matrix check_results(const Calibration& calibration) {
  Matrix results(calibration.check_spectra.rows, calibration.assessment_size());
  Workspace workspace = calibration.make_workspace();
  for (Index i = 0; i < results.rows; ++i) {
    calibration.assess(source(calibration.check_spectra.row_range(i, 1)), workspace,
                       results.row(i));
  }
  return results;
}

// Other processors round differently, by far less than this allows.
void verify(const Calibration& calibration, const Matrix& recorded) {
  const Matrix& spectra = calibration.check_spectra;
  if (spectra.rows < 1 || spectra.rows > 8 || spectra.cols != calibration.channels() ||
      recorded.rows != spectra.rows || recorded.cols != calibration.assessment_size()) {
    refuse("its check spectra have the wrong shape");
  }
  const Matrix found = check_results(calibration);
  Row scale = Row::Zero(found.cols);
  scale[kT2] = calibration.limits.t2;
  scale[kQ] = 1e3 * calibration.limits.q;
  scale[kLeverage] = scale[kNeighbor] = 1;
  scale.tail(found.cols - kValues) = calibration.model->y[Columns::kDeviation].replicate(1, 3);
  for (Index i = 0; i < found.rows; ++i) {
    for (Index j = kT2; j < found.cols; ++j) {
      const double expected = recorded(i, j), allowed = 1e-6 * scale[j] + 1e-9 * std::abs(expected);
      if (std::abs(found(i, j) - expected) <= allowed) continue;
      if (std::isnan(expected) && std::isnan(found(i, j))) continue;
      refuse("check spectrum ", i, " gives ", found(i, j), " where the file records ", expected);
    }
  }
}

std::shared_ptr<Calibration> assemble(const ContainerReader& file) {
  const auto finite = [&](const std::string& name) {
    Matrix matrix = file.matrix(name);
    if (!array(matrix).allFinite()) refuse(name, " is not finite");
    return matrix;
  };
  const auto numbers = [&](const std::string& name, Index fewest) {
    const Matrix row = finite(name);
    if (row.rows != 1 || row.cols < fewest) refuse(name, " has the wrong shape");
    return std::vector<double>(row.data, row.data + row.cols);
  };
  Matrix spectra = file.matrix("check.spectra");
  Axis axis = file.has("axis") ? Axis::of(numbers("axis", 1)) : Axis::numbered(spectra.cols);
  std::vector<StepSpec> specs;
  while (file.has(step_name(specs.size()))) {
    const auto values = numbers(step_name(specs.size()), 1);
    specs.push_back({StepKind(whole_number(values[0], "a step's kind", 1, 1000)),
                     {values.begin() + 1, values.end()}});
  }
  auto model = std::make_shared<Model>();
  model->for_each_matrix(
      [&](const char* name, Matrix& matrix) { matrix = finite(std::string("model.") + name); });
  model->degrees_of_freedom = double(model->scores.cols - 1);
  const auto l = numbers("limits", 10);
  if (!(l[0] > 0 && l[1] > 0 && l[2] >= 0)) refuse("its limits are not positive");
  auto calibration = std::make_shared<Calibration>(
      Recipe(std::move(axis), std::move(specs)), std::move(model),
      Limits{l[0], l[1], l[2], l[3] != 0, l[4], l[5], l[6], l[7], l[8], l[9]}, finite("responses"),
      std::move(spectra), file.texts,
      file.has("classes") ? Discriminant(source(finite("classes"))) : Discriminant());
  verify(*calibration, file.matrix("check.results"));
  return calibration;
}

}  // namespace

std::string to_bytes(const Calibration& calibration) {
  ContainerWriter file;
  const Recipe& recipe = calibration.recipe;
  if (recipe.input().is_given) file.add("axis", as_matrix(recipe.input().values));
  for (std::size_t s = 0; s < recipe.specs().size(); ++s) {
    std::vector<double> values = recipe.specs()[s].parameters;
    values.insert(values.begin(), int(recipe.specs()[s].kind));
    file.add(step_name(s), as_matrix(values));
  }
  calibration.model->for_each_matrix([&](const char* name, const Matrix& matrix) {
    file.add(std::string("model.") + name, source(matrix));
  });
  const Limits& l = calibration.limits;
  const double limits[] = {l.t2,    l.q, l.neighbor, double(l.combined), l.alpha,
                           l.level, l.t, l.top,      l.bottom,           l.flat};
  file.add("limits", as_matrix(limits));
  file.add("responses", source(calibration.responses));
  if (calibration.classes.count() > 0) file.add("classes", calibration.classes.table());
  file.add("check.spectra", source(calibration.check_spectra));
  file.add("check.results", source(check_results(calibration)));
  for (const auto& [key, text] : calibration.metadata) file.add(key, text);
  return std::move(file).finish();
}

std::shared_ptr<Calibration> from_bytes(std::string_view bytes) {
  const ContainerReader file(bytes);
  try {
    return assemble(file);
  } catch (const BadModel&) {
    throw;
  } catch (const std::invalid_argument& error) {
    throw BadModel(joined("the model file is damaged: ", error.what()));
  }
}

void save_model(const Calibration& calibration, const std::filesystem::path& path) {
  replace_file(path, to_bytes(calibration));
}

std::shared_ptr<Calibration> load_model(const std::filesystem::path& path) {
  if (std::filesystem::file_size(path) > kMaxFileBytes) {
    throw BadModel("the file is larger than 1 GiB, the limit for a model");
  }
  return from_bytes(read_file(path));
}

}  // namespace latentfit
