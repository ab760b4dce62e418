#pragma once

// How a group of lanes adds the products of a row of C to sums in scratch memory, in an order that
// the patterns alone decide.
//
// The columns of one row of B differ, so the lanes that share it, a strand, can add at once.
// Strands load their products and find their sums side by side, and then take turns to add.

#include <longstride/primitives/lane_group.hpp>
#include <longstride/primitives/search.hpp>
#include <longstride/primitives/team_scan.hpp>
#include <longstride/spgemm/team/row_products.hpp>

namespace longstride::detail::spgemm {

/// The entries of B that one entry of A meets, where B has fewer than 2^32 and values have at most
/// 8 bytes.
template <class Scalar>
struct alignas(16) PlainAddend {
  Scalar a_value;
  Key begin;
  int size;
};

/// The same for any B, and for `depth` entries of A whose rows of B follow each other and have the
/// same columns.
struct alignas(16) DeepAddend {
  Index begin;
  std::uint16_t size;
  std::uint16_t stride;
  std::uint16_t a_entry;  ///< Within the block.
  std::uint16_t depth;
};

/// All groups of a team go in step, a block of one entry of A for each lane at a time.
template <class Team, int Threads, class Scalar, class Column, bool Deep>
class OrderedSums {
 public:
  static constexpr int longest_addend = 1 << 14;

  using Addend = std::conditional_t<Deep, DeepAddend, PlainAddend<Scalar>>;

  struct Scratch {
    Addend addends[Threads];
    Key first_strips[Threads];  ///< A strip has a product for each lane of a strand.
    WarpTotals<Key, Threads> warp_totals;
    WarpTotals<Key, Threads> warp_wishes;
  };

  /// `products` may be an estimate. If the row `is_plain`, no two of them share a column.
  LONGSTRIDE_INLINE OrderedSums(const LaneGroup<Team>& group, Scratch& scratch, const Inputs& in,
                                ShortSpan a_entries, Key products, bool is_plain)
      : group_(group), scratch_(scratch), in_(in), a_entries_(a_entries) {
    const float usual =
        static_cast<float>(products) / static_cast<float>(larger(a_entries.size(), 1U));
    const int warp_shift = smaller(group.shift(), int{Team::lanes_shift});
    width_shift_ = products > 0 ? smaller(Inputs::shift_for(usual), warp_shift) : warp_shift;
    turn_ = is_plain ? 0 : (group.lane() & (Team::lanes - 1)) >> width_shift_;
    turns_ = greatest_of_warp(group.team(), turn_) + 1;
    warp_turns_ = is_plain && group.size() == Threads ? 1 : larger(group.size() / Team::lanes, 1);
  }

  /// narrow(entries) gives the part of a row of B that counts. place_of(column) is called by whole
  /// warps, and gives its place in `sums`, or -1 for no_column and for others that do not count.
  /// It ends with a barrier of the group, and has one before the first call of place_of.
  template <class Narrow, class PlaceOf>
  LONGSTRIDE_INLINE void add_to(Scalar* sums, const Narrow& narrow, const PlaceOf& place_of) const {
    bool has_more = true;
    LONGSTRIDE_NO_UNROLL
    for (Key first = 0; has_more; first += group_.size()) {
      const Key listed = list_block(first, narrow);
      const int strands_shift = group_.shift() - width_shift_;
      const int strips = static_cast<int>(listed >> count_bits);
      const int of_a_strand = (strips + (1 << strands_shift) - 1) >> strands_shift;
      const int rounds = agree_on_rounds((of_a_strand + batch - 1) / batch,
                                         has_more = first + group_.size() < a_entries_.size());

      const int strip = (group_.lane() >> width_shift_) * of_a_strand;
      const int count = static_cast<int>(listed & count_mask);
      Cursor cursor{group_.first_thread(), group_.first_thread() + larger(count - 1, 0), 0,
                    smaller(strips - strip, of_a_strand)};
      if (strip > 0 && cursor.left > 0) {
        cursor.addend = last_at_most(scratch_.first_strips, cursor.addend, cursor.last + 1,
                                     static_cast<Key>(strip));
        cursor.done = (strip - static_cast<int>(scratch_.first_strips[cursor.addend]))
                      << width_shift_;
      }
      LONGSTRIDE_NO_UNROLL
      for (int round = 0; round < rounds; ++round) {
        Column columns[batch];
        Scalar terms[batch];
        load(cursor, a_entries_.begin.joined() + first, columns, terms);
        int places[batch];
        LONGSTRIDE_UNROLL
        for (int i = 0; i < batch; ++i) places[i] = place_of(columns[i]);
        add_in_turns(sums, places, terms);
      }
    }
    group_.barrier();
  }

 private:
  static constexpr int batch = sizeof(Scalar) > 8 ? 2 : 4;  ///< A strand's strips in a round.
  static constexpr int count_bits = 9;
  static constexpr Key count_mask = (1U << count_bits) - 1;
  static_assert(Threads <= count_mask && Index{Threads} * longest_addend << count_bits <= no_key);

  struct Cursor {
    int addend;
    int last;
    int done;  ///< Of its entries.
    int left;  ///< Of the strand's strips.
  };

  /// Lists the addends that are not empty. Returns the number of their strips above their own.
  template <class Narrow>
  [[nodiscard]] LONGSTRIDE_INLINE Key list_block(Key first, const Narrow& narrow) const {
    const Team& team = group_.team();
    const bool has_entry = first + group_.lane() < a_entries_.size();
    const Index entry = a_entries_.begin.joined() + (first + group_.lane());
    const Index b_row = has_entry ? in_.a.columns[entry] : -1;
    Addend mine;
    Span theirs = has_entry ? in_.b.row(b_row) : Span{};
    if constexpr (Deep) {
      const Index before = team.shuffle(b_row, larger(team.lane() - 1, 0));
      const bool follows = has_entry && group_.lane() > 0 && before + 1 == b_row &&
                           in_.arrays.b_repeats != nullptr && in_.arrays.b_repeats[b_row];
      const auto stride = static_cast<std::uint16_t>(theirs.size());
      const int depth = 1 + arch::lowest_one(~(team.ballot(follows) >> 1 >> team.lane()));
      theirs = narrow(follows ? Span{} : theirs);
      mine = {theirs.begin, static_cast<std::uint16_t>(theirs.size()), stride,
              static_cast<std::uint16_t>(group_.lane()), static_cast<std::uint16_t>(depth)};
    } else {
      mine.a_value = has_entry ? in_.a.value<Scalar>(entry) : Scalar{};
      theirs = narrow(theirs);
      mine.begin = static_cast<Key>(theirs.begin);
      mine.size = static_cast<int>(theirs.size());
    }
    const Key strips = (mine.size + (1 << width_shift_) - 1) >> width_shift_;
    const TeamScan<Key> scan =
        scan_over_group(group_, strips << count_bits | (strips > 0 ? 1 : 0), scratch_.warp_totals);
    if (strips > 0 || (scan.total == 0 && group_.lane() == 0)) {
      const int place = group_.first_thread() + static_cast<int>(scan.before & count_mask);
      scratch_.addends[place] = mine;
      scratch_.first_strips[place] = scan.before >> count_bits;
    }
    return scan.total;
  }

  /// The most that any group in step needs, and likewise `has_more`. It is a barrier too.
  LONGSTRIDE_INLINE int agree_on_rounds(int rounds, bool& has_more) const {
    const Team& team = group_.team();
    if (group_.size() <= Team::lanes) {
      team.warp_barrier();
      has_more = team.ballot(has_more) != 0;
      return reduce_over_lanes(
          team, rounds, Team::lanes, [](int& most, int other) { most = larger(most, other); },
          group_.size());
    }
    if (team.lane() == 0) scratch_.warp_wishes[team.warp()] = 2 * rounds + (has_more ? 1 : 0);
    team.barrier();
    LONGSTRIDE_UNROLL
    for (int warp = 0; warp < Threads / Team::lanes; ++warp) {
      const auto wish = static_cast<int>(scratch_.warp_wishes[warp]);
      rounds = larger(rounds, wish >> 1);
      has_more |= (wish & 1) != 0;
    }
    return rounds;
  }

  LONGSTRIDE_INLINE void load(Cursor& cursor, [[maybe_unused]] Index first_entry,
                              Column (&columns)[batch], Scalar (&terms)[batch]) const {
    const int width = 1 << width_shift_;
    const auto* b_values = static_cast<const Scalar*>(in_.b.values);
    Addend addends[batch];
    [[maybe_unused]] const Scalar* values[batch];
    LONGSTRIDE_UNROLL
    for (int i = 0; i < batch; ++i) {
      Addend& addend = addends[i] = scratch_.addends[cursor.addend];
      const int place = cursor.done + (group_.lane() & (width - 1));
      const bool present = i < cursor.left && place < addend.size;
      const decltype(addend.begin) entry = addend.begin + place;
      columns[i] = present ? in_.b.column<Column>(entry) : no_column<Column>;
      terms[i] = present && !Deep ? b_values[entry] : Scalar{};
      const bool ends = cursor.done + width >= addend.size;
      cursor.done = ends ? 0 : cursor.done + width;
      cursor.addend = smaller(cursor.addend + (ends ? 1 : 0), cursor.last);
      if constexpr (Deep) {
        values[i] = present ? b_values + entry : b_values;
        addend.depth = present ? addend.depth : 0;
      }
    }
    cursor.left -= batch;
    if constexpr (Deep) {
      const Scalar* a_values = static_cast<const Scalar*>(in_.a.values) + first_entry;
      int depth = 0;
      LONGSTRIDE_UNROLL
      for (int i = 0; i < batch; ++i) depth = larger<int>(depth, addends[i].depth);
      LONGSTRIDE_NO_UNROLL
      for (int k = 0; k < depth; ++k) {
        Scalar left[batch]{};
        Scalar right[batch]{};
        LONGSTRIDE_UNROLL
        for (int i = 0; i < batch; ++i) {
          if (k >= addends[i].depth) continue;
          left[i] = a_values[addends[i].a_entry + k];
          right[i] = values[i][k * addends[i].stride];
        }
        LONGSTRIDE_UNROLL
        for (int i = 0; i < batch; ++i) terms[i] += left[i] * right[i];
      }
    } else {
      LONGSTRIDE_UNROLL
      for (int i = 0; i < batch; ++i) terms[i] = addends[i].a_value * terms[i];
    }
  }

  LONGSTRIDE_INLINE void add_in_turns(Scalar* sums, const int (&places)[batch],
                                      const Scalar (&terms)[batch]) const {
    const Team& team = group_.team();
    const int own_turn = arch::kept_in_registers(team.warp() & (warp_turns_ - 1));
    LONGSTRIDE_NO_UNROLL
    for (int warp = 0; warp < warp_turns_; ++warp) {
      if (warp == own_turn) {
        LONGSTRIDE_NO_UNROLL
        for (int turn = 0; turn < turns_; ++turn) {
          LONGSTRIDE_UNROLL
          for (int i = 0; i < batch; ++i) {
            if (turn == turn_ && places[i] >= 0) sums[places[i]] += terms[i];
            team.warp_barrier();
          }
        }
      }
      if (warp_turns_ > 1) team.barrier();
    }
  }

  const LaneGroup<Team>& group_;
  Scratch& scratch_;
  const Inputs& in_;
  ShortSpan a_entries_;
  int width_shift_;
  int turn_;
  int turns_;
  int warp_turns_;
};

}  // namespace longstride::detail::spgemm
