#include "build_commit.hpp"
#include "build_settings.hpp"
#include "common/context.hpp"

namespace longstride::benchmarks {

Context build_record() {
  return {{"commit", build_commit}, {"compiler", build_compiler}, {"flags", build_flags}};
}

}  // namespace longstride::benchmarks
