#pragma once

#include <longstride/ilu/options.hpp>
#include <longstride/sparse/groups.hpp>

namespace longstride::detail::ilu {

/// A square pattern with ascending rows. An entry's value is its level of fill plus 1, in `float`.
struct LevelledPattern {
  Csr matrix;
  IndexBuffer offsets;
  IndexBuffer columns;
  Lease values;
};

/// The pattern of the factors, for `given`, which is checked, has ascending rows and no spare room.
/// Throws OverflowError if the index types of `types` cannot hold it. Waits for `exec`.
template <class Exec>
LevelledPattern fill_in(const Exec& exec, const Csr& given, const IluOptions& options,
                        const Csr& types);

}  // namespace longstride::detail::ilu
