#pragma once

#include <string>
#include <vector>

#include <longstride/base/index.hpp>

// Inputs on which other libraries have failed in public; see docs/known-failures.md.
namespace longstride::checks {

struct Outcome {
  std::string size;
  bool is_reduced = false;  ///< Run smaller than the original, for lack of memory.
  Index wrong_elements = 0;
  double seconds = 0;
  double work = 0;  ///< Bytes or floating-point operations.
};

struct KnownFailure {
  const char* name;
  const char* rate_unit;
  Outcome (*run)();
};

std::vector<KnownFailure> known_failures();

}  // namespace longstride::checks
