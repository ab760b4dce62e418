#pragma once

#include <map>
#include <string>

namespace longstride::benchmarks {

using Context = std::map<std::string, std::string>;

/// The commit, the compiler and its flags.
Context build_record();

/// The platform, the build and the peers' versions.
Context context();

}  // namespace longstride::benchmarks
