#pragma once

#include <array>

#include <longstride/core/buffer.hpp>
#include <longstride/sparse/duplicates.hpp>

namespace longstride::detail {

/// Bin b holds rows for 2^b lanes with a hash table; the last holds rows too long for any table.
inline constexpr int fewest_lanes_shift = 2;
inline constexpr int most_lanes_shift = 8;
inline constexpr int window_bin = most_lanes_shift + 1;
inline constexpr int bin_count = window_bin + 1;

/// The words that a plan keeps for each row of C.
struct RowArrays {
  Index* offsets;  ///< Of C. Until the rows are counted, each is the length of its row.
  Index* multiplications;
  Index* binned_rows;
  Index* counters;
};

struct SpgemmAnalysis {
  Pattern a;
  Pattern b;
  Index multiplication_count = 0;
  Index entry_count = 0;
  Buffer row_words;
  MergedRows merged_a;
  MergedRows merged_b;

  std::array<Index, bin_count> bin_sizes{};

  Index worker_count = 0;
  Index table_slots = 0;
  Buffer tables;

  [[nodiscard]] Index row_word_count() const { return 3 * a.row_count + 2 + Index{2} * bin_count; }

  [[nodiscard]] RowArrays rows() const {
    auto* words = row_words.data<Index>();
    const Index n = a.row_count;
    return {words, words + n + 1, words + 2 * n + 2, words + 3 * n + 2};
  }

  /// Of the first looks for duplicates. It follows the multiplications.
  [[nodiscard]] Index* findings() const { return rows().multiplications + a.row_count; }
};

/// The symbolic phase.
template <class Exec>
SpgemmAnalysis analyse_product(const char* function, const Exec& exec, const Csr& a, const Csr& b);

/// The same for a single product with today's values, for which a plan needs less memory.
template <class Exec>
SpgemmAnalysis analyse_single_product(const Exec& exec, const Csr& a, const Csr& b);

/// Throws StructureError unless A and B have the analysed patterns.
template <class Exec>
void check_factors(const Exec& exec, const SpgemmAnalysis& plan, const Csr& a, const Csr& b);

/// The numeric phase, into a new C.
template <class Exec>
void write_product(const Exec& exec, const SpgemmAnalysis& plan, const Csr& a, const Csr& b,
                   const Csr& c);

/// The numeric phase, into a C that an earlier one made.
template <class Exec>
void refresh_product(const Exec& exec, const SpgemmAnalysis& plan, const Csr& a, const Csr& b,
                     const Csr& c);

}  // namespace longstride::detail
