#include <longstride/sparse/host/scan_pattern.hpp>

#include <array>
#include <mutex>

#include <longstride/arch/host/vectors.hpp>
#include <longstride/base/hash.hpp>
#include <longstride/sparse/host/typed_indices.hpp>

namespace longstride::detail {
namespace {

constexpr Index block_size = 512;
constexpr Index least_share = Index{1} << 16;

/// A block's hash starts as the sum of its indices times these, which vector units can make. They
/// are odd, so no change of one index goes unseen.
constexpr auto multipliers = [] {
  std::array<std::uint64_t, block_size> all{};
  for (std::uint64_t i = 0; i < all.size(); ++i) all[i] = mix_bits((i + 1) * golden_ratio_bits) | 1;
  return all;
}();

template <class T>
struct Summary {
  std::uint64_t sum;
  T largest;
  T largest_step;  ///< From the index before.
  T falls;         ///< Indices below the one before.
  T repeats;       ///< Indices equal to the one before.
};

/// With Compares, it reads the index before the first.
template <bool Compares>
struct Summarize {
  template <arch::InstructionSet, class T>
  static void run(const T* indices, Index count, Summary<T>* result) {
    Summary<T> found{};
    for (Index i = 0; i < count; ++i) {
      found.sum += indices[i] * multipliers[i];
      found.largest = larger(found.largest, indices[i]);
      if constexpr (Compares) {
        found.largest_step = larger<T>(found.largest_step, indices[i] - indices[i - 1]);
        found.falls += indices[i] < indices[i - 1] ? 1 : 0;
        found.repeats += indices[i] == indices[i - 1] ? 1 : 0;
      }
    }
    *result = found;
  }
};

/// Calls visit(block, summary) for each block of `places`, and returns their hash.
template <bool Compares, class T, class Visit>
std::uint64_t summarize(const T* indices, Span places, std::uint64_t salt, const Visit& visit) {
  const arch::InstructionSet set = arch::best_instruction_set();
  std::uint64_t hash = 0;
  for_each_tile(places, block_size, [&](Span block) {
    Summary<T> found{};
    arch::run_with<Summarize<Compares>>(set, indices + block.begin, block.size(), &found);
    hash += mix_bits(found.sum + (2 * block.begin + salt) * golden_ratio_bits);
    visit(block, found);
  });
  return hash;
}

/// `columns` begins at the first entry, and `places` start at 1 or later.
template <class T>
void scan_columns(const Csr& matrix, const T* columns, Span places, bool notes_order,
                  PatternScan& found) {
  const std::uint64_t limit = column_limit_of(matrix);
  const auto visit = [&](Span block, const Summary<T>& summary) {
    found.descents += static_cast<Index>(summary.falls + summary.repeats);
    if (summary.largest < limit) return;
    while (columns[block.begin] < limit) ++block.begin;
    found.first_bad_column = smaller(found.first_bad_column, found.first_entry + block.begin);
  };
  found.hash += notes_order ? summarize<true>(columns, places, 0, visit)
                            : summarize<false>(columns, places, 0, visit);
}

template <class T, class Column>
Index descents_at_row_starts(const T* offsets, const Column* columns, Span places, Span entries) {
  Index descents = 0;
  for (Index i = places.begin; i < places.end; ++i) {
    const auto start = static_cast<Index>(offsets[i]);
    if (offsets[i] > offsets[i - 1] && start > entries.begin && start < entries.end) {
      descents += columns[start] <= columns[start - 1] ? 1 : 0;
    }
  }
  return descents;
}

/// `places` start at 1 or later.
template <class T>
void scan_offsets(const Csr& matrix, const T* offsets, Span places, bool notes_order,
                  PatternScan& found) {
  const auto limit = static_cast<std::uint64_t>(smaller(matrix.capacity, matrix.offsets.largest()));
  found.hash += summarize<true>(offsets, places, 1, [&](Span block, const Summary<T>& summary) {
    if (summary.falls > 0 || summary.largest > limit) {
      for (Index i = block.begin; i < block.end; ++i) {
        if (offsets[i] < offsets[i - 1] || offsets[i] > limit) {
          found.first_bad_offset = smaller(found.first_bad_offset, i);
        }
      }
      return;
    }
    found.longest_row = larger(found.longest_row, static_cast<Index>(summary.largest_step));
    if (!notes_order) return;
    found.descents -= with_typed_indices(matrix.columns, [&](const auto* columns) {
      return descents_at_row_starts(offsets, columns, block,
                                    {found.first_entry, found.first_entry + found.entry_count});
    });
  });
}

}  // namespace

PatternScan scan_pattern_on_host(const char* label, const HostExecutor& host, const Csr& matrix,
                                 bool notes_order) {
  const PatternScan start = PatternScan::start(matrix);
  const Index entries = start.entry_count;

  // The first offset and the first column have none before them.
  PatternScan all = start;

  if (entries > 0) {
    const auto first = static_cast<std::uint64_t>(matrix.columns[start.first_entry]);
    all.hash = mix_bits(first);
    if (first >= column_limit_of(matrix)) all.first_bad_column = start.first_entry;
  }

  std::mutex mutex;
  const Index workers = host.workers_for(entries + matrix.row_count, least_share);
  host.run(label, workers, [&](Index worker) {
    const auto share_of = [&](Index count) {
      const Span mine = granular_share(count, block_size, workers, worker);
      return Span{mine.begin + 1, mine.end + 1};
    };
    PatternScan found = start;
    with_typed_indices(matrix.columns, [&](const auto* columns) {
      scan_columns(matrix, columns + start.first_entry, share_of(larger<Index>(entries - 1, 0)),
                   notes_order, found);
    });
    with_typed_indices(matrix.offsets, [&](const auto* offsets) {
      scan_offsets(matrix, offsets, share_of(matrix.row_count), notes_order, found);
    });
    const std::lock_guard lock(mutex);
    all.join(found);
  });
  return all;
}

std::uint64_t hash_indices(IndexArray indices, Span places) {
  return with_typed_indices(indices, [&](const auto* typed) {
    return summarize<false>(typed, places, 0, [](Span, const auto&) {});
  });
}

}  // namespace longstride::detail
