#pragma once

#include <array>
#include <numeric>
#include <vector>

#include <longstride/primitives/search.hpp>
#include <longstride/sparse/groups.hpp>
#include <longstride/sparse/host/entry_shares.hpp>

namespace longstride::detail {

/// Calls visit(row, columns, entry) for some entries of a checked matrix.
template <class Visit>
void for_each_entry(const Csr& matrix, Span entries, const Visit& visit) {
  if (entries.size() == 0) return;
  const IndexArray offsets = matrix.offsets;
  const IndexArray columns = matrix.columns;
  Index entry = entries.begin;
  for (Index row = row_of_entry(offsets, {0, matrix.row_count}, entry); entry < entries.end;
       ++row) {
    for (const Index end = smaller(offsets[row + 1], entries.end); entry < end; ++entry) {
      visit(row, columns, entry);
    }
  }
}

/// A stable sort of a matrix's entries by the group that a rule gives them, on host threads. Each
/// thread has an equal share of the entries and counters of its own for the groups that those
/// reach, so neither a long row nor a crowded group holds it up.
template <class Exec, class Rule>
class CountingSort {
 public:
  /// Counts the entries.
  CountingSort(const char* label, const Exec& exec, const Csr& matrix, Index entry_count,
               Index group_count, const Rule& rule)
      : label_(label), host_(exec), matrix_(matrix), group_count_(group_count), rule_(rule) {
    await_host_kernels(label, exec);
    counters_ = IndexBuffer(Lifetime::call, label, exec, share_entries(entry_count), entry_count);
    host_.run(label, std::ssize(shares_), [&](Index which) {
      const EntryShare& mine = shares_[which];
      const IndexArray counts = counters_.array;
      const Index shift = mine.shift;
      for (Index g = mine.groups.begin; g < mine.groups.end; ++g) counts.set(g + shift, 0);
      for_each_kept(mine, [=](Destination to, Index) {
        counts.set(to.group + shift, counts[to.group + shift] + 1);
      });
    });

    starts_.resize(
        static_cast<std::size_t>(host_.workers_for(group_count, EntryShare::least_entries)) + 1);
    for_each_group_range([&](Index worker, Span groups) {
      Index total = 0;
      for_each_counter(groups, [&](Index, Index counter) { total += counters_.array[counter]; });
      starts_[worker + 1] = total;
    });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  }

  /// The entries that the rule does not drop.
  [[nodiscard]] Index kept() const { return starts_.back(); }

  /// Sets the offsets of the groups, and calls put(place, key, entry) for each entry. Only once.
  template <class Put>
  void place(IndexArray offsets, const Put& put) {
    const IndexArray cursors = counters_.array;
    for_each_group_range([&](Index worker, Span groups) {
      Index next = starts_[worker];
      for_each_tile(groups, tile_size, [&](Span tile) {
        std::array<Index, tile_size> places{};
        for_each_counter(tile, [&](Index i, Index counter) { places[i] += cursors[counter]; });
        for (Index i = 0; i < tile.size(); ++i) {
          offsets.set(tile.begin + i, next);
          next += std::exchange(places[i], next);
        }
        for_each_counter(tile, [&](Index i, Index counter) {
          cursors.set(counter, std::exchange(places[i], places[i] + cursors[counter]));
        });
      });
    });
    offsets.set(group_count_, kept());
    host_.run(label_, std::ssize(shares_), [&](Index which) {
      for_each_kept(shares_[which], [=, shift = shares_[which].shift](Destination to, Index entry) {
        const Index place = cursors[to.group + shift];
        cursors.set(to.group + shift, place + 1);
        put(place, to.key, entry);
      });
    });
  }

 private:
  static constexpr Index tile_size = 1024;

  /// Returns the number of counters.
  Index share_entries(Index entry_count) {
    const Index workers = host_.workers_for(entry_count, EntryShare::least_entries);
    for (Index i = 0; i < workers; ++i) {
      shares_.push_back({share(entry_count, workers, i), {0, group_count_}, 0});
    }
    if (saturating_product(workers - 1, group_count_) > entry_count) {
      host_.run(label_, workers, [&](Index which) {
        Span reached{group_count_, 0};
        for_each_kept(shares_[which], [&reached](Destination to, Index) {
          reached = {smaller(reached.begin, to.group), larger(reached.end, to.group + 1)};
        });
        shares_[which].groups = reached;
      });
    }
    return number_counters(shares_, group_count_);
  }

  template <class Visit>
  void for_each_kept(const EntryShare& mine, const Visit& visit) const {
    for_each_entry(matrix_, mine.entries,
                   [rule = rule_, &visit](Index row, IndexArray columns, Index entry) {
                     if (const Destination to = rule(row, columns, entry); to.group >= 0)
                       visit(to, entry);
                   });
  }

  template <class Body>
  void for_each_group_range(const Body& body) const {
    const Index workers = std::ssize(starts_) - 1;
    host_.run(label_, workers,
              [&](Index worker) { body(worker, share(group_count_, workers, worker)); });
  }

  /// Calls visit(place among `groups`, counter), share by share.
  template <class Visit>
  void for_each_counter(Span groups, const Visit& visit) const {
    for (const EntryShare each : shares_) {
      const Index end = smaller(groups.end, each.groups.end);
      for (Index g = larger(groups.begin, each.groups.begin); g < end; ++g) {
        visit(g - groups.begin, g + each.shift);
      }
    }
  }

  const char* label_;
  KokkosHostExecutor<Exec> host_;
  Csr matrix_;
  Index group_count_;
  Rule rule_;
  std::vector<EntryShare> shares_;
  std::vector<Index> starts_;  ///< Of each worker's range of groups.
  IndexBuffer counters_;
};

}  // namespace longstride::detail
