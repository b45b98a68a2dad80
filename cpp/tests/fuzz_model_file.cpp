// A libFuzzer target for the model reader. Each input is read as it is, and again with its size
// and checksum mended, so that mutations reach the parser. What loads must run and save.
#include <cstring>

#include "runtime/model_file.hpp"

using namespace latentfit;

static void exercise(std::string_view bytes) {
  try {
    const auto calibration = from_bytes(bytes);
    const Matrix results(1, calibration->assessment_size());
    calibration->assess(source(Matrix::zeros(1, calibration->channels())), results);
    from_bytes(to_bytes(*calibration));
  } catch (const BadModel&) {
  }
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::string bytes(reinterpret_cast<const char*>(data), size);
  exercise(bytes);
  if (size < 24) return 0;
  const std::uint64_t length = size;
  std::memcpy(bytes.data() + 12, &length, sizeof length);
  const std::uint32_t sum = checksum({bytes.data(), size - 4});
  std::memcpy(bytes.data() + size - 4, &sum, sizeof sum);
  exercise(bytes);
  return 0;
}
