// Usage: recalibrate CHANNELS MODEL < samples.txt
// Each sample is a reference value followed by its spectrum. Calibrates, saves, and checks itself.
#include <iostream>
#include <latentfit.hpp>

int main(int argc, char** argv) try {
  if (argc != 3) throw std::runtime_error("usage: recalibrate CHANNELS MODEL < samples.txt");
  const size_t channels = std::stoul(argv[1]);
  std::vector<double> x, y, spectrum(channels);
  for (double reference; std::cin >> reference;) {
    for (double& reading : spectrum) std::cin >> reading;
    y.push_back(reference);
    x.insert(x.end(), spectrum.begin(), spectrum.end());
  }

  const double first_derivative[] = {15, 2, 1};
  const lf_step steps[] = {{LF_STEP_SNV, 0, nullptr},
                           {LF_STEP_SAVITZKY_GOLAY, 3, first_derivative}};
  const char* const metadata[] = {"response.0.name", "fat", "response.0.unit", "%", nullptr};
  lf_options options = lf_default_options();
  options.steps = steps;
  options.step_count = 2;
  options.metadata = metadata;
  lf::Model::calibrate({y.size(), channels, 1, x.data(), y.data(), nullptr, nullptr}, options)
      .save(argv[2]);

  const lf::Model model = lf::Model::load(argv[2]);
  lf::Session session(model);
  std::cout << model.components() << " components; the last sample has "
            << session.predict(spectrum)[0] << ' ' << model.metadata("response.0.unit") << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
