#include <numeric>

#include <longstride/core/allocate.hpp>
#include <longstride/core/transfer.hpp>
#include <longstride/elementwise/bytes.hpp>
#include <longstride/primitives/bitonic_sort.hpp>
#include <longstride/primitives/prefix_sum.hpp>
#include <longstride/primitives/radix_sort.hpp>
#include <longstride/primitives/team_scan.hpp>
#include <longstride/primitives/warp.hpp>
#include "generators/random.hpp"
#include "support/forms.hpp"
#include "support/testing.hpp"

// The primitives that threads run together: on the device's teams, or on emulated ones.
namespace longstride::tests {
namespace {

using checks::Exec;
using namespace detail;
using Indices = std::vector<Index>;

constexpr int team_size = 128;

template <class Space, class Body>
void on_teams_of(const Body& body) {
  if constexpr (runs_on_host<Space>) {
    body(std::type_identity<EmulatedTeam<32, true>>());
    body(std::type_identity<EmulatedTeam<64, false>>());
  } else {
    body(std::type_identity<FormOf<Space>>());
  }
}

Indices drawn(Index count, Index limit) {
  generators::Random random(count);
  Indices values(count);
  for (Index& value : values) value = random.below(limit);
  return values;
}

/// What body(data) leaves of `values` in the device's memory.
template <class Body>
Indices after(Indices values, const Body& body) {
  const Buffer buffer = allocate<Index>("values", Exec(), std::ssize(values));
  upload(Exec(), buffer.data<Index>(), values.data(), std::ssize(values));
  body(buffer.data<Index>());
  download(Exec(), values.data(), buffer.data<Index>(), std::ssize(values));
  return values;
}

enum class Task : std::uint8_t {
  spaced_sum,
  least,
  greatest,
  segment_sum,
  rank_of_odd,
  team_sum,
  sort_registers,
  sort_scratch
};

struct RunTask {
  static constexpr int threads = team_size;
  static constexpr int teams_per_processor = 1;
  static constexpr int scratch_bytes = 16 * threads;

  Task task;
  int size;  ///< Of a group of lanes as a logarithm, or of the items in scratch.
  Index* values;

  template <class Team>
  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    Index& mine = values[team.thread()];
    if (task == Task::spaced_sum) mine = sum_over_lanes(team, mine, 16, 4);
    if (task == Task::least) mine = least_of_warp(team, mine);
    if (task == Task::greatest) mine = greatest_of_warp(team, mine);
    if (task == Task::rank_of_odd) mine = rank_among(team, team.ballot(mine % 2 == 1));
    if (task == Task::team_sum)
      mine = scan_over_team<threads>(team, mine, team.template scratch<Index>()).before;
    if (task == Task::segment_sum) {
      mine = scan_over_segments<8>(team, mine, team.lane() / 7 * 7,
                                   [](Index& sum, Index earlier, int) { sum += earlier; });
    }
    if (task == Task::sort_registers) sort_registers(team);
    if (task == Task::sort_scratch) sort_scratch(team);
  }

  template <class Team>
  LONGSTRIDE_INLINE void sort_registers(const Team& team) const {
    const LaneGroup group(team, size);
    Index* mine = values + Index{4} * team.thread();
    std::uint32_t keys[4];
    for (int i = 0; i < 4; ++i) keys[i] = static_cast<std::uint32_t>(mine[i]);
    sort_in_registers(group, keys,
                      team.template scratch<FourKeys<std::uint32_t>>() + group.first_thread());
    for (int i = 0; i < 4; ++i) mine[i] = keys[i];
  }

  template <class Team>
  LONGSTRIDE_INLINE void sort_scratch(const Team& team) const {
    auto* items = team.template scratch<Index>();
    for (int i = team.thread(); i < size; i += threads) items[i] = values[i];
    team.barrier();
    for (int half = 1; half < size; half *= 2) {
      bitonic_merge(half, 1, [&](int bit, int partner_bits) {
        order_in_scratch<threads>(team, items, size, bit, partner_bits,
                                  [](Index one, Index other) { return one < other; });
      });
    }
    for (int i = team.thread(); i < size; i += threads) values[i] = items[i];
  }
};

template <class Team>
Indices result_of(Task task, const Indices& values, int size = 0) {
  return after(values, [&](Index* data) {
    launch_teams<Team>("task", Exec(), 1, RunTask{task, size, data});
  });
}

TEST(Primitives, ReduceAndScanOverLanes) {
  on_teams_of<Exec>([]<class Team>(std::type_identity<Team>) {
    const Indices values = drawn(team_size, Index{1} << 40);
    const auto expect = [&](Task task, const auto& of_thread) {
      Indices expected;
      for (Index thread = 0; thread < team_size; ++thread) {
        const auto mine = values.begin() + thread;
        expected.push_back(of_thread(mine - thread % Team::lanes, mine));
      }
      EXPECT_EQ(result_of<Team>(task, values), expected) << static_cast<int>(task);
    };
    expect(Task::least,
           [](auto warp, auto) { return *std::min_element(warp, warp + Team::lanes); });
    expect(Task::greatest,
           [](auto warp, auto) { return *std::max_element(warp, warp + Team::lanes); });
    expect(Task::spaced_sum, [](auto warp, auto mine) {
      const auto first = warp + ((mine - warp) & ~12);
      return first[0] + first[4] + first[8] + first[12];
    });
    expect(Task::segment_sum,
           [](auto warp, auto mine) { return std::reduce(mine - (mine - warp) % 7, mine + 1); });
    expect(Task::rank_of_odd, [](auto warp, auto mine) {
      return std::count_if(warp, mine, [](Index value) { return value % 2 == 1; });
    });
    expect(Task::team_sum, [&](auto, auto mine) { return std::reduce(values.begin(), mine); });
  });
}

TEST(Primitives, SortByTheBitonicNetwork) {
  on_teams_of<Exec>([]<class Team>(std::type_identity<Team>) {
    for (const int shift : {0, 2, 5, 7}) {
      const Indices keys = drawn(Index{4} * team_size, shift == 5 ? 9 : Index{1} << 32);
      Indices sorted = keys;
      for (auto first = sorted.begin(); first != sorted.end(); first += 4 << shift)
        std::sort(first, first + (4 << shift));
      EXPECT_EQ(result_of<Team>(Task::sort_registers, keys, shift), sorted);
    }
    for (const int count : {1, 3, 128, 129, 255}) {
      const Indices items = drawn(Index{2} * team_size, 100);
      Indices sorted = items;
      std::sort(sorted.begin(), sorted.begin() + count);
      EXPECT_EQ(result_of<Team>(Task::sort_scratch, items, count), sorted);
    }
  });
}

struct StoredKeys {
  const Index* keys;
  Index count;

  [[nodiscard]] LONGSTRIDE_INLINE Index size() const { return count; }
  [[nodiscard]] LONGSTRIDE_INLINE static Index item(Index place) { return place; }
  LONGSTRIDE_INLINE Index operator()(Index which) const { return keys[which]; }
};

TEST(Primitives, RadixSortIsStable) {
  on_teams_of<Exec>([]<class Team>(std::type_identity<Team>) {
    for (const auto& [size, bits] : {std::pair<Index, int>{1, 0}, {700, 3}, {1300, 9}, {90, 35}}) {
      const Index count = size;
      const int key_bits = bits;
      const Indices keys = drawn(count, Index{1} << key_bits);
      Indices expected(count);
      std::iota(expected.begin(), expected.end(), 0);
      std::ranges::stable_sort(expected, {}, [&](Index item) { return keys[item]; });
      const Indices found = after(keys, [&](Index* data) {
        const Buffer buffer = allocate<Index>("work", Exec(), 2 * count + radix_sort_counts(count));
        auto* work = buffer.data<Index>();
        radix_sort<Team>("sort", Exec(), StoredKeys{data, count}, key_bits, IndexArray::of(work),
                         IndexArray::of(work + count), work + 2 * count);
        copy_contiguous(Exec(), data, work, count * bytes_of<Index>);
        Exec().fence();
      });
      EXPECT_EQ(found, expected);
    }
  });
}

TEST(Primitives, PrefixSumsPass32BitsInAnyBatch) {
  for (const Index size : {1, 4, 5, 10'007}) {
    const Indices counts = drawn(size, Index{1} << 40);
    Indices offsets(size);
    std::exclusive_scan(counts.begin(), counts.end(), offsets.begin(), Index{0});
    Index total = 0;
    EXPECT_EQ(
        after(counts, [&](Index* data) { total = counts_to_offsets("sum", Exec(), data, size); }),
        offsets);
    EXPECT_EQ(total, offsets.back() + counts.back());
    EXPECT_EQ(
        after(counts,
              [&](Index* data) { exclusive_sum<4>("sum", Exec(), size, CountsInPlace{data}); }),
        offsets);
  }
}

}  // namespace
}  // namespace longstride::tests
