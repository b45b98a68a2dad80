// Counts checks, and prints those that fail.
#pragma once

#include <cstdio>

inline int passed = 0, failed = 0;

inline void check(bool condition, const char* what) {
  if (!condition) std::printf("wrong: %s\n", what);
  ++(condition ? passed : failed);
}

template <class Error, class Call>
bool throws(const Call& call) {
  try {
    call();
  } catch (const Error&) {
    return true;
  }
  return false;
}

// The program's exit status.
inline int summary() {
  std::printf("%d passed, %d failed\n", passed, failed);
  return failed != 0;
}
