#pragma once

// Makes a ProductMap, and multiplies by it.

#include <longstride/core/forms.hpp>
#include <longstride/elementwise/bytes.hpp>
#include <longstride/primitives/prefix_sum.hpp>
#include <longstride/sparse/host/marked_sums.hpp>
#include <longstride/sparse/row_pieces.hpp>
#include <longstride/sparse/team/marked_sums.hpp>
#include <longstride/spgemm/factors.hpp>
#include <longstride/spgemm/product_map.hpp>
#include <longstride/spgemm/tuning.hpp>

namespace longstride::detail::spgemm {

inline constexpr const char* map_label = "longstride::spgemm::map";

struct FindRowsOfB {
  IndexArray a_columns;
  IndexArray b_offsets;
  IndexArray b_starts;
  Index* lengths;

  KOKKOS_FUNCTION void operator()(Index entry) const {
    const Index row = a_columns[entry];
    b_starts.set(entry, b_offsets[row]);
    lengths[entry] = b_offsets[row + 1] - b_offsets[row];
  }
};

/// Also clears Groups::has_repeats().
struct FindFirstProducts {
  IndexArray a_offsets;
  Index row_count;
  const Index* first_products;
  IndexArray offsets;

  KOKKOS_FUNCTION void operator()(Index row) const {
    offsets.set(row, row <= row_count ? first_products[a_offsets[row]] : 0);
  }
};

struct ListProducts {
  const Index* first_products;
  IndexArray b_starts;
  IndexArray b_columns;
  int shift;
  GroupArrays rows;

  LONGSTRIDE_INLINE void operator()(Index entry, Span products) const {
    const Index first = first_products[entry];
    const Index b_start = b_starts[entry];
    for (Index product = products.begin; product < products.end; ++product) {
      rows.keys.set(product, b_columns[b_start + (product - first)]);
      rows.sources.set(product, entry << shift | (product - first));
    }
  }
};

/// The product has entries. Waits for `exec`.
template <class Exec>
ProductMap make_map(const Exec& exec, const Operands& operands) {
  const auto& [a, b, a_pattern, b_pattern] = operands;
  const Index entries = a_pattern.entry_count;
  ProductMap map;
  map.shift = arch::ceil_log2(b_pattern.longest_row);
  const Index largest =
      larger(saturating_product(entries, Index{1} << map.shift) - 1, b_pattern.entry_count);
  map.b_starts = IndexBuffer(Lifetime::plan, map_label, exec, entries, largest);

  const Lease counts = temporary<Index>("longstride::spgemm::first_products", exec, entries + 1);
  auto* first_products = counts.data<Index>();
  for_each_index(map_label, exec, entries,
                 FindRowsOfB{a.columns, b.offsets, map.b_starts.array, first_products});
  set_bytes(exec, first_products + entries, bytes_of<Index>, 0);
  const Index products = counts_to_offsets(map_label, exec, first_products, entries + 1);

  Groups rows{a.row_count, products,
              IndexBuffer(Lifetime::call, "longstride::spgemm::map_offsets", exec, a.row_count + 2,
                          products),
              IndexBuffer(Lifetime::call, "longstride::spgemm::map_columns", exec, products,
                          b.column_count - 1),
              IndexBuffer(Lifetime::plan, map_label, exec, products, largest)};
  for_each_index(map_label, exec, a.row_count + 2,
                 FindFirstProducts{a.offsets, a.row_count, first_products, rows.offsets.array});
  Csr by_entry;
  by_entry.row_count = entries;
  by_entry.offsets = IndexArray::of(first_products);
  for_each_row_piece(
      map_label, exec, by_entry, products,
      ListProducts{first_products, map.b_starts.array, b.columns, map.shift, rows.arrays()});
  sort_groups(exec, rows, b.column_count);
  map.sums = mark_repeats(Lifetime::plan, map_label, exec, rows);
  map.words = std::move(rows.sources);
  exec.fence(map_label);  // Another instance may be the next to use the plan.
  return map;
}

template <class Form>
constexpr bool pays_to_map(const ProductSize& size, bool joins_repeats) {
  const Index products = size.multiplication_count;
  if (size.entry_count == 0) return false;
  const double terms = static_cast<double>(products) / static_cast<double>(size.entry_count);
  if (!TeamForm<Form>) return terms <= tuning::most_mapped_host_terms;
  return products <= tuning::always_mapped_products ||
         terms * (joins_repeats ? 2 : 1) <= tuning::most_mapped_terms;
}

struct CountUnmarkedRuns {
  const Index* before;
  Index words;

  KOKKOS_FUNCTION void operator()(Index word, Index& runs) const {
    runs += before[word] == before[word + words] ? 1 : 0;
  }
};

/// Whether one entry would hold up all the others. Waits for `exec`.
template <class Exec>
bool has_long_sum(const Exec& exec, const Marks& marks) {
  const Index words = (tuning::harmless_terms + marks.entry_count / tuning::mapped_parts) / 32;
  Index runs = 0;
  reduce_indices(map_label, exec, larger<Index>(marks.word_count() - words, 0),
                 CountUnmarkedRuns{marks.before, words}, runs);
  return runs > 0;
}

template <class Scalar, class Word>
struct MappedTerms {
  using value_type = Scalar;

  const Word* words;
  const Word* b_starts;
  int shift;
  const void* a_values;
  const void* b_values;

  LONGSTRIDE_INLINE Scalar operator[](Index place) const {
    const Word word = words[place];
    return left(word) * right(word, b_starts[word >> shift]);
  }

  template <int N, class Place>
  LONGSTRIDE_INLINE void load(Index first, Scalar (&loaded)[N], const Place& place) const {
    Word own[N];
    Word starts[N];
    LONGSTRIDE_UNROLL
    for (int i = 0; i < N; ++i) own[i] = (words + first)[place(i)];
    LONGSTRIDE_UNROLL
    for (int i = 0; i < N; ++i) starts[i] = b_starts[own[i] >> shift];
    LONGSTRIDE_UNROLL
    for (int i = 0; i < N; ++i) loaded[i] = left(own[i]) * right(own[i], starts[i]);
  }

 private:
  [[nodiscard]] LONGSTRIDE_INLINE Scalar left(Word word) const {
    return load_value<Scalar>(a_values, word >> shift);
  }
  [[nodiscard]] LONGSTRIDE_INLINE Scalar right(Word word, Word b_start) const {
    return load_value<Scalar>(b_values, b_start + (word - (word >> shift << shift)));
  }
};

template <class Form, class Exec>
void multiply_mapped(const Exec& exec, const ProductMap& map, const Operands& operands,
                     const Csr& c) {
  constexpr const char* label = "longstride::spgemm::mapped";
  const auto sum = [&]<class Scalar, class Word>(Scalar, Word) {
    const MarkedSums<MappedTerms<Scalar, Word>> job{
        {map.words.storage.data<Word>(), map.b_starts.storage.data<Word>(), map.shift,
         operands.a.values, operands.b.values},
        map.sums.marks,
        c.values};
    if constexpr (TeamForm<Form>) {
      sum_marked_on_teams<Form>(label, exec, job);
    } else {
      sum_marked_on_threads(label, exec, job);
    }
  };
  with_scalar(c.type, [&](auto scalar) {
    map.words.array.wide ? sum(scalar, Index{}) : sum(scalar, std::uint32_t{});
  });
}

}  // namespace longstride::detail::spgemm
