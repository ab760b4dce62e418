#pragma once

#include <Kokkos_Core.hpp>
#include <memory>

#include <longstride/core/allocate.hpp>
#include <longstride/core/lower.hpp>
#include <longstride/core/region.hpp>
#include <longstride/errors.hpp>
#include <longstride/gemm/selected.hpp>

namespace longstride {

/// Rows or columns to gather or scatter in gemm. Copies of a Selection share its indices.
///
///     const ls::Selection active(exec, indices, a.extent(0));
///     ls::gemm(exec, 1, ls::rows(a, active), b, 0, c);
template <class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space>
class Selection {
 public:
  /// Where its indices lie.
  using memory_space = MemorySpace;

  /// An empty Selection, to be assigned later. Using one, or one that was moved from, is an Error.
  Selection() = default;

  /// Copies `indices`, a rank-1 View of 32- or 64-bit integers, and waits for `exec`. Throws
  /// ShapeError unless they lie in [0, extent).
  template <detail::ExecutionSpace Exec, detail::AnyView Indices>
    requires(Indices::rank() == 1 && detail::IndexInteger<detail::ElementOf<Indices>> &&
             detail::ReachableFrom<Indices, Exec> &&
             std::is_same_v<typename Exec::memory_space, MemorySpace>)
  Selection(const Exec& exec, const Indices& indices, Index extent) {
    const detail::ProfilingRegion region("longstride::Selection");
    detail::require_allocated("Selection", "the View of indices", detail::lower(indices));
    indices_ = detail::gemm::select_indices(exec, detail::IndexArray::of(indices.data()),
                                            static_cast<Index>(indices.stride(0)),
                                            static_cast<Index>(indices.extent(0)), extent);
  }

  /// The number of indices.
  [[nodiscard]] Index size() const { return made("Selection::size").count; }
  /// The extent of the axis that they select from.
  [[nodiscard]] Index extent() const { return made("Selection::extent").extent; }

  /// For the library.
  [[nodiscard]] const std::shared_ptr<const detail::gemm::SelectedIndices>& checked() const {
    return indices_;
  }

 private:
  [[nodiscard]] const detail::gemm::SelectedIndices& made(const char* function) const {
    detail::require_made(function, "the Selection", indices_.get());
    return *indices_;
  }

  std::shared_ptr<const detail::gemm::SelectedIndices> indices_;
};

/// Takes the types from the arguments.
template <class Exec, class Indices>
Selection(const Exec&, const Indices&, Index) -> Selection<typename Exec::memory_space>;

}  // namespace longstride
