#pragma once

// Optional traits for products of half types, whose instructions need a source that is compiled
// for them alone. So they are in a class of their own, WarpgroupTeam<Team>, which extends Team:
//
//   runs_on()          whether the device has the instructions
//   warpgroup_mma()    four warps add the product of two panels in scratch to their sums
//   scratch_address()  for aligning those panels
//   show_to_mma()      lets the product see this thread's writes to scratch, from the next barrier
//   on is_elected()       true in one lane of a warp BoxMap, map_boxes(), copy_box()       one
//   thread has a whole box copied to scratch Arrivals, expect(), wait_for()        counts the boxes
//   that have arrived

#include <cstdint>
#include <type_traits>

#include <longstride/base/index.hpp>

namespace longstride::arch {

inline constexpr int warpgroup_threads = 128;

/// A box is so many rows of A or columns of B, by some steps of k.
inline constexpr int box_side = 64;
/// A panel is one box after another, from a multiple of this.
inline constexpr int panel_alignment = 1024;

/// Whether the lines of each panel run along k or across it, and their type.
struct MmaForm {
  bool a_along_k;
  bool b_along_k;
  bool is_brain_float;
};

/// Where a box keeps an element. Each line has its pieces of 16 bytes in another order, so that
/// neighbouring lines use different banks.
LONGSTRIDE_INLINE constexpr int place_in_box(int line_length, int line, int position) {
  const int plain = line * line_length + position;
  return plain ^ ((plain >> 3) & (line_length - 8));
}

/// Matrices of 16-bit numbers with contiguous lines. Strides are in bytes.
struct LinesInMemory {
  const void* data;
  Index length;
  Index lines;
  Index line_stride;
  Index matrices;
  Index matrix_stride;
};

template <class Team>
struct WarpgroupsOf : std::type_identity<void> {};

template <class Team>
using WarpgroupTeam = typename WarpgroupsOf<Team>::type;

template <class Team>
concept HasWarpgroups = !std::is_void_v<WarpgroupTeam<Team>>;

}  // namespace longstride::arch
