#include <longstride/sparse/csr.hpp>

#include <algorithm>

#include <longstride/base/message.hpp>
#include <longstride/core/overlap.hpp>
#include <longstride/errors.hpp>

namespace longstride::detail {
namespace {

std::string describe(const Pattern& pattern) {
  return concatenate(pattern.row_count, " x ", pattern.column_count, " with ", pattern.entry_count,
                     " entries");
}

Array array_of(void* data, Index bytes, Index count) {
  return {static_cast<std::byte*>(data), bytes, 1, {count}, {bytes}};
}

}  // namespace

bool shares_memory(const Array& array, const Csr& matrix, Index entries) {
  const Index offset_count = std::min(matrix.offset_count, matrix.row_count + 1);
  return std::ranges::any_of(
      std::array{array_of(matrix.values, element_bytes(matrix.type), entries),
                 array_of(matrix.columns.data, matrix.columns.width(), entries),
                 array_of(matrix.offsets.data, matrix.offsets.width(), offset_count)},
      [&array](const Array& part) { return overlap(array, part) != Overlap::disjoint; });
}

void require_room_for_indices(const char* function, Index count, Index room) {
  if (room >= count) return;
  throw ShapeError(message(function, "there are ", count, " indices, but room for only ", room));
}

void require_csr_extents(Index row_count, Index column_count, Index offset_count) {
  if (row_count < 0 || column_count < 0) {
    throw ShapeError(
        message("CsrMatrix", "the size is negative: ", row_count, " x ", column_count));
  }
  if (row_count > 0 && offset_count <= row_count) {
    throw ShapeError(message("CsrMatrix", row_count,
                             " rows need one offset more than that, but there are ", offset_count));
  }
}

void require_same_pattern(const char* function, const char* name, const Pattern& given,
                          const Pattern& planned) {
  if (given.row_count != planned.row_count || given.column_count != planned.column_count ||
      given.entry_count != planned.entry_count) {
    throw StructureError(message(function, name, " is ", describe(given),
                                 ", but the analysed pattern is ", describe(planned)));
  }
  if (given.hash != planned.hash) {
    throw StructureError(message(function, name, " (", describe(given),
                                 ") has other offsets or columns than the analysed pattern"));
  }
}

void refuse_extents(const char* function, const char* name, const Csr& matrix,
                    const Pattern& planned) {
  throw StructureError(message(function, name, " is ", matrix.row_count, " x ", matrix.column_count,
                               " with room for ", matrix.capacity,
                               " entries, but the analysed pattern is ", describe(planned)));
}

void require_index_range(const char* function, const Csr& matrix, Index column_count,
                         Index entry_count) {
  if (entry_count > matrix.offsets.largest()) {
    throw OverflowError(message(function, "the result has ", entry_count,
                                " entries, but 32-bit offsets hold at most ",
                                matrix.offsets.largest(), "; use 64-bit offsets"));
  }
  if (column_count - 1 > matrix.columns.largest()) {
    throw OverflowError(message(function, "the result has ", column_count,
                                " columns, but 32-bit column indices hold at most ",
                                matrix.columns.largest(), "; use 64-bit columns"));
  }
}

bool shares_columns(const Csr& output, Index output_entries, const Csr& input,
                    Index input_entries) {
  return shares_memory(array_of(output.columns.data, output.columns.width(), output_entries), input,
                       input_entries);
}

void require_separate_entries(const char* function, const Csr& output, Index output_entries,
                              const Csr& input, Index input_entries, bool may_replace_values) {
  if (may_replace_values && output.values == input.values && output_entries == input_entries)
    return;
  if (shares_memory(array_of(output.values, element_bytes(output.type), output_entries), input,
                    input_entries)) {
    throw OverlapError(message(function, "the ", output_entries,
                               " values of the result share memory with an input"));
  }
}

}  // namespace longstride::detail
