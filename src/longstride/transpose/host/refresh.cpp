#include <longstride/transpose/host/refresh.hpp>

#include <cstring>

#include <longstride/arch/host/vectors.hpp>
#include <longstride/primitives/search.hpp>
#include <longstride/sparse/host/typed_indices.hpp>
#include <longstride/transpose/place_hash.hpp>

namespace longstride::detail::transpose {
namespace {

struct Places {
  std::uint64_t hash;
  Span columns;  ///< From the least to beyond the greatest.
};

/// Lists the rows of a block of entries first, so that the hash is one loop for vector units.
template <bool IsTranspose>
struct HashEntries {
  static constexpr Index block_size = 1024;
  static constexpr Index burst = 8;

  template <arch::InstructionSet, class Column>
  static void run(IndexArray offsets, Index row, const Column* columns, Span entries,
                  Places* result) {
    std::uint64_t hash = 0;
    Column least = ~Column{0};
    Column greatest = 0;
    Index rows[block_size + burst];
    for_each_tile(entries, block_size, [&](Span block) {
      for (Index filled = 0;; ++row) {
        const Index end = smaller(offsets[row + 1] - block.begin, block.size());
        do {
          for (Index i = 0; i < burst; ++i) rows[filled + i] = row;
        } while ((filled += burst) < end);
        if (end == block.size()) break;
        filled = end;
      }
      for (Index i = 0; i < block.size(); ++i) {
        const Column column = columns[block.begin + i];
        hash += IsTranspose ? hash_of_place(static_cast<Index>(column), rows[i])
                            : hash_of_place(rows[i], static_cast<Index>(column));
        least = smaller(least, column);
        greatest = larger(greatest, column);
      }
    });
    *result = {hash, {static_cast<Index>(least), static_cast<Index>(greatest) + 1}};
  }
};

Index first_row_of(const Csr& matrix, Span entries) {
  return row_of_entry(matrix.offsets, {0, matrix.row_count}, entries.begin);
}

template <bool IsTranspose>
Places places_of(const Csr& matrix, Span entries) {
  Places found{};
  with_typed_indices(matrix.columns, [&](const auto* columns) {
    arch::run_with<HashEntries<IsTranspose>>(arch::best_instruction_set(), matrix.offsets,
                                             first_row_of(matrix, entries), columns, entries,
                                             &found);
  });
  return found;
}

template <std::size_t Bytes>
[[gnu::flatten]] void copy_share(const Csr& matrix, const Csr& result, const EntryShare& share,
                                 IndexArray cursors) {
  const auto* from = static_cast<const std::byte*>(matrix.values);
  auto* to = static_cast<std::byte*>(result.values);
  const auto copy = [=](Index entry, Index place) {
    std::memcpy(to + place * Index{Bytes}, from + entry * Index{Bytes}, Bytes);
  };
  const Index first_row = first_row_of(matrix, share.entries);
  const auto place_after_first_row = [first_row, offsets = result.offsets,
                                      rows = result.columns](Index column) {
    const Span all{offsets[column], offsets[column + 1]};
    if (all.size() == 0 || rows[all.begin] > first_row) return all.begin;
    return last_at_most(rows, all.begin, all.end, first_row) + 1;
  };
  const Index shift = share.shift;
  for (Index column = share.groups.begin, end = share.groups.end; column < end; ++column) {
    cursors.set(column + shift, place_after_first_row(column));
  }

  // The first row may start in another share, so it moves no cursor.
  const IndexArray columns = matrix.columns;
  const Index end = share.entries.end;
  const Index second_row = smaller(matrix.offsets[first_row + 1], end);
  for (Index i = share.entries.begin; i < second_row; ++i) copy(i, cursors[columns[i] + shift] - 1);
  // Stores that miss the cache overlap badly, so a batch first asks for its places.
  constexpr Index batch = 128;
  for_each_tile({second_row, end}, batch, [=](Span entries) {
    Index places[batch];
    for (Index i = 0; i < entries.size(); ++i) {
      const Index cursor = columns[entries.begin + i] + shift;
      places[i] = cursors[cursor];
      cursors.set(cursor, places[i] + 1);
      __builtin_prefetch(to + places[i] * Index{Bytes}, 1);
    }
    for (Index i = 0; i < entries.size(); ++i) copy(entries.begin + i, places[i]);
  });
}

}  // namespace

CursorRefresh::CursorRefresh(const char* label, const HostExecutor& host, const Csr& matrix,
                             const Csr& result, Index entry_count)
    : label_(label),
      host_(host),
      matrix_(matrix),
      result_(result),
      shares_(static_cast<std::size_t>(host.workers_for(entry_count, EntryShare::least_entries))) {
  std::atomic<std::uint64_t> difference{0};
  host.run(label, std::ssize(shares_), [&](Index which) {
    const Span mine = share(entry_count, std::ssize(shares_), which);
    const Places found = places_of<false>(matrix, mine);
    shares_[which] = {mine, found.columns, 0};
    difference += found.hash - places_of<true>(result, mine).hash;
  });
  patterns_match_ = difference == 0;
  cursor_count_ = number_counters(shares_, matrix.column_count);
}

void CursorRefresh::copy_values(IndexArray cursors) const {
  const Index bytes = element_bytes(matrix_.type);
  const auto copy = bytes == 4 ? copy_share<4> : bytes == 8 ? copy_share<8> : copy_share<16>;
  host_.run(label_, std::ssize(shares_),
            [&](Index which) { copy(matrix_, result_, shares_[which], cursors); });
}

}  // namespace longstride::detail::transpose
