#pragma once

#include <Kokkos_Core.hpp>
#include <memory>

#include <longstride/core/lower.hpp>
#include <longstride/errors.hpp>
#include <longstride/gemm/selected.hpp>

namespace longstride {

/// Rows or columns to gather or scatter in gemm. Copies of a Selection share its indices.
template <class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space>
class Selection {
 public:
  using memory_space = MemorySpace;

  /// Copies `indices` and checks that they lie in [0, extent). Waits for `exec`.
  template <detail::ExecutionSpace Exec, detail::AnyView Indices>
    requires(Indices::rank() == 1 && detail::IndexInteger<detail::ElementOf<Indices>> &&
             detail::ReachableFrom<Indices, Exec> &&
             std::is_same_v<typename Exec::memory_space, MemorySpace>)
  Selection(const Exec& exec, const Indices& indices, Index extent)
      : indices_(detail::select_indices(exec, detail::IndexArray::of(indices.data()),
                                        static_cast<Index>(indices.stride(0)),
                                        static_cast<Index>(indices.extent(0)), extent)) {}

  [[nodiscard]] Index size() const { return indices_->count; }
  [[nodiscard]] Index extent() const { return indices_->extent; }

  /// For the library.
  [[nodiscard]] const std::shared_ptr<const detail::SelectedIndices>& checked() const {
    return indices_;
  }

 private:
  std::shared_ptr<const detail::SelectedIndices> indices_;
};

template <class Exec, class Indices>
Selection(const Exec&, const Indices&, Index) -> Selection<typename Exec::memory_space>;

}  // namespace longstride
