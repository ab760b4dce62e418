#pragma once

#include <cstdint>

#include <longstride/base/scalar_type.hpp>
#include <longstride/core/array.hpp>
#include <longstride/core/index_array.hpp>

namespace longstride::detail {

/// A sparse matrix without its types: what kernels see.
struct Csr {
  Index row_count = 0;
  Index column_count = 0;
  Index offset_count = 0;
  Index capacity = 0;  ///< The entries that both columns and values have room for.
  IndexArray offsets;
  IndexArray columns;
  void* values = nullptr;
  ScalarType type = ScalarType::float64;
  bool is_vouched_for = false;  ///< By the caller, with unchecked().

  bool operator==(const Csr&) const = default;
};

/// Whether it is vouched for or not.
inline bool is_same_matrix(Csr first, const Csr& second) {
  first.is_vouched_for = second.is_vouched_for;
  return first == second;
}

/// What a plan remembers of the pattern it was made for.
struct Pattern {
  Index row_count = 0;
  Index column_count = 0;
  Index entry_count = 0;
  std::uint64_t hash = 0;
  bool is_ascending = false;  ///< Every row, strictly. Only set if that was asked for.
  Index first_entry = 0;      ///< A block of another matrix's rows starts later; see rebase().

  bool operator==(const Pattern&) const = default;
};

void require_csr_extents(Index row_count, Index column_count, Index offset_count);

/// Throws ShapeError unless an output has room for so many offsets or columns.
void require_room_for_indices(const char* function, Index count, Index room);

/// Throws StructureError unless the patterns agree.
void require_same_pattern(const char* function, const char* name, const Pattern& given,
                          const Pattern& planned);

/// Throws StructureError about a matrix whose extents cannot be those of the pattern.
[[noreturn]] void refuse_extents(const char* function, const char* name, const Csr& matrix,
                                 const Pattern& planned);

/// Throws OverflowError unless the index types of `matrix` can hold a result of this size.
void require_index_range(const char* function, const Csr& matrix, Index column_count,
                         Index entry_count);

/// Whether `array` may share memory with the offsets of `matrix`, or with its first entries.
bool shares_memory(const Array& array, const Csr& matrix, Index entries);

/// Whether the first `output_entries` columns of `output` share memory with any array of `input`.
bool shares_columns(const Csr& output, Index output_entries, const Csr& input, Index input_entries);

/// Throws OverlapError if writing the values of `output` would change `input`, except its values
/// if `may_replace_values` and they are the very same.
void require_separate_entries(const char* function, const Csr& output, Index output_entries,
                              const Csr& input, Index input_entries,
                              bool may_replace_values = false);

}  // namespace longstride::detail
