#pragma once

// An operand whose columns are k, as the source of panels. Threads stand side by side along the
// axis that is closer in memory, and each takes its place in every few lines of the other axis.

#include <longstride/gemm/elements.hpp>
#include <longstride/gemm/team/panel.hpp>

namespace longstride::detail::gemm {

/// How the threads of all teams share the panels of one operand.
template <class Team, class PanelType, int Threads>
struct PanelSource {
  static_assert(PanelType::width <= Threads && PanelType::tile_k <= Threads);

  /// `tile_rows` rows lie between tiles.
  PanelSource(const Operand& operand, Index tile_rows, bool may_take_chunks = true)
      : data(operand.data),
        matrix_stride(operand.matrices.stride),
        type(operand.type),
        along_k(!operand.rows.is_closer_than(operand.columns)),
        k_major(along_k && PanelType::may_be_k_major),
        along(along_k ? operand.columns : operand.rows),
        across(along_k ? operand.rows : operand.columns),
        copy_bytes(static_cast<int>(element_bytes(type))) {
    is_selected = operand.columns.selection != nullptr || across.selection != nullptr;
    k_tile_stride = is_selected ? 0 : PanelType::tile_k * operand.columns.stride;
    if constexpr (PanelType::bytes > 2)
      is_narrow = type != scalar_type_of<typename PanelType::Element>;
    if (Team::copies_async && may_take_chunks && !is_narrow && k_major == along_k) {
      const Index tile_stride = along_k ? 0 : tile_rows * along.stride;
      const auto offsets = reinterpret_cast<std::uintptr_t>(data) | along.extent * along.stride |
                           across.stride | matrix_stride | tile_stride;
      if (along.selection == nullptr && along.stride == PanelType::bytes) {
        if (offsets % 4 == 0) copy_bytes = larger(copy_bytes, 4);
        if (offsets % 16 == 0) copy_bytes = 16;
      }
      per_copy = copy_bytes / PanelType::bytes;
    }
    is_plain =
        !is_selected && !is_narrow && (copy_bytes == 16 || (per_copy == 1 && copy_bytes > 2));
    line_shift = arch::ceil_log2((along_k ? PanelType::tile_k : PanelType::width) / per_copy);
    const int lines_apart = Threads >> line_shift;
    lines_shift = arch::ceil_log2(lines_apart);
    line_stride = lines_apart * across.stride;
    place_stride = along_k ? PanelType::place(k_major, lines_apart, 0)
                           : PanelType::place(k_major, 0, lines_apart);
  }

  [[nodiscard]] LONGSTRIDE_INLINE bool is_in_chunks() const {
    return per_copy > 1 && copy_bytes == 16;
  }

  [[nodiscard]] LONGSTRIDE_INLINE bool is_in_elements() const { return is_plain && per_copy == 1; }

  [[nodiscard]] LONGSTRIDE_INLINE bool gathers_k() const { return is_selected && !along_k; }

  const std::byte* data;
  Index matrix_stride;
  Index k_tile_stride;
  ScalarType type;
  bool is_selected;  ///< Apart from rows that each thread can look up once.
  bool is_narrow = false;
  bool is_plain;  ///< Its whole k-tiles take the shortest way.
  bool along_k;
  bool k_major;
  Axis along;
  Axis across;
  int copy_bytes;
  int per_copy = 1;
  int line_shift;   ///< A line takes 2^line_shift threads,
  int lines_shift;  ///< and all of them take 2^lines_shift lines at once.
  int place_stride;
  Index line_stride;
};

}  // namespace longstride::detail::gemm
