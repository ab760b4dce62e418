#pragma once

#include <sys/mman.h>

#include <cstdint>

#include <longstride/sparse/csr.hpp>

namespace longstride::detail {

/// A hint, which may do nothing. Faulting in small pages can cost more than making their contents.
inline void prefer_huge_pages([[maybe_unused]] void* data, [[maybe_unused]] Index bytes) {
#ifdef MADV_HUGEPAGE
  constexpr Index page = Index{1} << 21;
  const auto lead = static_cast<Index>(-reinterpret_cast<std::uintptr_t>(data) % page);
  if (data == nullptr || bytes - lead < page) return;
  madvise(static_cast<char*>(data) + lead, static_cast<std::size_t>((bytes - lead) / page * page),
          MADV_HUGEPAGE);
#endif
}

/// For a new matrix, all of which is about to be written.
inline void prefer_huge_pages(const Csr& matrix, Index entry_count) {
  prefer_huge_pages(matrix.offsets.data, matrix.row_count * matrix.offsets.width());
  prefer_huge_pages(matrix.columns.data, entry_count * matrix.columns.width());
  prefer_huge_pages(matrix.values, entry_count * element_bytes(matrix.type));
}

}  // namespace longstride::detail
