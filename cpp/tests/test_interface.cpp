// The C interface: misuse is a status, one spectrum allocates nothing, and threads may share a
// model.
#include <atomic>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <random>
#include <thread>

#include "checks.hpp"
#include "latentfit.hpp"

static std::atomic<long> allocations{0};

// Every allocation ends in malloc, and glibc lets a program stand in front of it. The sanitizers
// stand there themselves.
#if defined(__GLIBC__) && !defined(LF_SANITIZED)
extern "C" void* __libc_malloc(size_t);
extern "C" void* malloc(size_t size) noexcept {
  ++allocations;
  return __libc_malloc(size);
}
#endif

int main() {
  constexpr size_t n = 40, p = 90;
  std::mt19937 random(1);
  std::uniform_real_distribution<double> uniform(0, 1);
  std::vector<double> x, y, axis;
  for (size_t j = 0; j < p; ++j) axis.push_back(1000 + 2 * double(j));
  for (size_t i = 0; i < n; ++i) {
    y.push_back(uniform(random));
    for (const double nm : axis) {
      x.push_back(0.4 + 0.1 * std::sin(nm / 9) +
                  0.2 * y[i] * std::exp(-std::pow((nm - 1090) / 15, 2)) + 1e-3 * uniform(random));
    }
  }
  const lf_data data{n, p, 1, x.data(), y.data(), axis.data(), nullptr};

  const double one[] = {1}, smooth[] = {7, 2, 1}, baseline[] = {1e4, 0.01, 10},
               range[] = {1010, 1170};
  const lf_step steps[] = {{LF_STEP_ABSORBANCE, 1, one}, {LF_STEP_RANGES, 2, range},
                           {LF_STEP_EMSC, 1, one},       {LF_STEP_ASLS, 3, baseline},
                           {LF_STEP_SNV, 0, nullptr},    {LF_STEP_SAVITZKY_GOLAY, 3, smooth}};
  lf_options options = lf_default_options();
  options.steps = steps;
  options.step_count = 6;
  const lf::Model model = lf::Model::calibrate(data, options);
  const std::vector<double> first(x.begin(), x.begin() + p),
      backwards(first.rbegin(), first.rend());

  lf::Session session(model);
  const long before = allocations;
  const double value = session.predict(first)[0];
  const lf_assessment assessment = session.assess(first);
  check(allocations == before, "one spectrum allocates nothing");
  check(std::abs(value - y[0]) < 0.1 && assessment.value[0] == value, "the value");
  check(lf::Session(model, {axis.rbegin(), axis.rend()}).predict(backwards)[0] == value,
        "a reversed axis");
  check(session.assess(std::vector<double>(p)).verdict == LF_VERDICT_INVALID, "an empty spectrum");

  std::atomic<int> wrong{0};
  std::vector<std::thread> threads;
  for (int t = 0; t < 8; ++t) {
    threads.emplace_back([&] {
      lf::Session own(model);
      for (int turn = 0; turn < 200; ++turn) wrong += own.assess(first).value[0] != value;
    });
  }
  for (std::thread& thread : threads) thread.join();
  check(wrong == 0, "eight threads");

  // Leaving out the last row is a fit to the others.
  std::vector<double> coefficients(p), rmsecv(3), predictions(3 * n);
  double refitted = 0;
  lf_data fewer = data;
  --fewer.rows;
  check(lf_fit(&fewer, 3, LF_SCALE_X, coefficients.data(), &refitted) == LF_OK, "fit");
  check(lf_cross_validate(&data, 3, LF_SCALE_X, 0, rmsecv.data(), predictions.data()) == LF_OK,
        "validate");
  for (size_t j = 0; j < p; ++j) refitted += coefficients[j] * x[(n - 1) * p + j];
  check(std::abs(refitted - predictions.back()) < 1e-9 && rmsecv[2] > 0, "leave-one-out");

  lf_model* loaded = nullptr;
  for (int turn = 0; turn < 2; ++turn) check(lf_save(model.get(), "saved.lfm") == LF_OK, "save");
  check(lf_load("saved.lfm", &loaded) == LF_OK && lf_channels(loaded) == p, "load");
  lf_model_free(loaded);

  lf_model* none = nullptr;
  lf_session* unused = nullptr;
  check(lf_load("no such file", &none) == LF_FILE_ERROR && !none, "a missing file");
  check(lf_load_memory("rubbish", 7, &none) == LF_BAD_MODEL, "rubbish");
  check(lf_save(model.get(), "no such folder/model") == LF_FILE_ERROR, "a missing folder");
  check(lf_calibrate(nullptr, nullptr, &none) == LF_BAD_ARGUMENT, "no data");
  check(lf_fit(&data, 500, 0, coefficients.data(), &refitted) == LF_BAD_ARGUMENT,
        "too many components");
  check(lf_predict(nullptr, nullptr, nullptr) == LF_BAD_ARGUMENT, "no session");
  check(lf_session_create(model.get(), nullptr, p - 1, &unused) == LF_BAD_ARGUMENT,
        "too few channels");
  for (double& nm : axis) nm += 1;
  check(lf_session_create(model.get(), axis.data(), p, &unused) == LF_BAD_ARGUMENT &&
            std::strstr(lf_last_error(), "from 1001 to 1179"),
        "a shifted axis");
  return summary();
}
