#pragma once

#include <map>
#include <string>

namespace longstride::benchmarks {

using Context = std::map<std::string, std::string>;

/// The commit, the compiler and its flags.
Context build_record();

/// Prints the platform, the build and the peers' versions for the scripts, if the one argument is
/// --platform. Returns whether it did.
bool print_context_if_asked(int argc, char** argv);

/// The same, for results that are written without the scripts.
Context context();

}  // namespace longstride::benchmarks
