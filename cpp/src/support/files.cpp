#include "support/files.hpp"

#include <cerrno>
#include <cstdio>
#include <memory>
#include <random>

#include "support/refuse.hpp"

#if defined(_WIN32)
#include <fcntl.h>
#include <io.h>
#include <sys/stat.h>
#else
#include <unistd.h>
#endif

namespace latentfit {
namespace {

namespace fs = std::filesystem;

struct Close {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, Close>;

[[noreturn]] void fail(const char* action, const fs::path& path, int code = errno) {
  throw fs::filesystem_error(action, path,
                             std::error_code(code ? code : EIO, std::generic_category()));
}

#if defined(_WIN32)
File open(const fs::path& path, bool create) {
  if (!create) return File(_wfopen(path.c_str(), L"rb"));
  // MinGW's C library has no mode "x".
  const int made =
      _wopen(path.c_str(), _O_WRONLY | _O_CREAT | _O_EXCL | _O_BINARY, _S_IREAD | _S_IWRITE);
  return File(made < 0 ? nullptr : _fdopen(made, "wb"));
}
bool reach_disk(std::FILE* file) { return _commit(_fileno(file)) == 0; }
#else
File open(const fs::path& path, bool create) {
  return File(std::fopen(path.c_str(), create ? "wbx" : "rb"));
}
bool reach_disk(std::FILE* file) { return fsync(fileno(file)) == 0; }
#endif

}  // namespace

std::string read_file(const fs::path& path) {
  std::string bytes(std::size_t(fs::file_size(path)), '\0');
  const File file = open(path, false);
  if (!file) fail("cannot read", path);
  bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file.get()));
  if (std::ferror(file.get())) fail("cannot read", path);
  return bytes;
}

void replace_file(const fs::path& path, std::string_view bytes) {
  const fs::path target = fs::weakly_canonical(fs::absolute(path));
  const fs::file_status earlier = fs::status(target);
  if (fs::exists(earlier) && !fs::is_regular_file(earlier)) {
    fail("cannot write", path, fs::is_directory(earlier) ? EISDIR : EINVAL);
  }
  const fs::path draft = target.parent_path() / joined(".", std::random_device()(), ".part");
  File file = open(draft, true);
  if (!file) fail("cannot write", path);
  try {
    if (std::fwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size() ||
        std::fflush(file.get()) != 0 || !reach_disk(file.get()) ||
        std::fclose(file.release()) != 0) {
      fail("cannot write", path);
    }
    if (fs::exists(earlier)) fs::permissions(draft, earlier.permissions());
    fs::rename(draft, target);
  } catch (...) {
    file.reset();
    std::error_code ignored;
    fs::remove(draft, ignored);
    throw;
  }
}

}  // namespace latentfit
