#pragma once

// Whether warpgroups take a product, and in which tiles. As in choose_kernel(), addresses play no
// part.

#include <optional>

#include <longstride/gemm/product.hpp>

namespace longstride::detail::gemm {

/// The times were fitted on an H100, with 48 KiB of scratch memory a team.
struct WarpgroupShape {
  int side;
  int k;
  int teams_per_processor;
  /// Of a k-tile: what a team waits for, and what it takes of its processor.
  double delay_nanoseconds;
  double busy_nanoseconds;
  /// To start a wave of tiles and write them.
  double wave_nanoseconds;
};

inline constexpr WarpgroupShape warpgroup_shapes[] = {
    {128, 32, 3, 195, 232, 6700}, {128, 64, 3, 793, 425, 6900}, {64, 64, 6, 34, 224, 4200}};

struct WarpgroupLaunch {
  Product product;
  int shape = 0;
  Index splits = 1;  ///< Of k.
  double nanoseconds = 0;
};

struct WarpgroupChoice {
  WarpgroupLaunch bulk;
  /// A strip of C whose tiles would have left a last wave mostly empty.
  std::optional<WarpgroupLaunch> rest;
};

inline bool is_run_of_halves(const Axis& axis) {
  return axis.stride == 2 && axis.selection == nullptr;
}

/// Whether A and B have one half type and contiguous lines, and C is real and no wider than float.
bool suits_warpgroups(const Product& product);

/// Nothing, if the product does not suit them or other kernels are faster. For a C of a half type,
/// k is never split.
std::optional<WarpgroupChoice> choose_warpgroups(const Product& product, Index processors);

}  // namespace longstride::detail::gemm
