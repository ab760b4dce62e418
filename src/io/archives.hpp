#pragma once

#include "io/input_file.hpp"

namespace longstride::io {

/// Refuses an archive, or any compression but gzip, with the command that unpacks it.
void refuse_packed_file(InputFile& file);

}  // namespace longstride::io
