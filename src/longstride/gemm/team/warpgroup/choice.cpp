#include <longstride/gemm/team/warpgroup/choice.hpp>

#include <cmath>
#include <iterator>
#include <utility>

#include <longstride/gemm/tuning.hpp>

namespace longstride::detail::gemm {
namespace {

/// Of m, n and k.
constexpr Index least_extent = 32;
/// What a line of a panel adds, if lines begin inside sectors, or else straddle lines of the cache.
constexpr double cut_sector_nanoseconds = 0.75;
constexpr double straddling_nanoseconds = 0.16;
/// For each kilobyte of partial sums in a processor's share.
constexpr double partial_sum_nanoseconds = 190;
/// A second launch waits for the last tiles of the first.
constexpr double second_launch_nanoseconds = 5000;

double real(Index count) { return static_cast<double>(count); }

/// A, or the transpose of B.
struct Lines {
  explicit Lines(const Operand& operand)
      : along_k(is_run_of_halves(operand.columns)),
        stride(along_k ? operand.rows.stride : operand.columns.stride) {}

  [[nodiscard]] double nanoseconds_in(const WarpgroupShape& shape) const {
    const Index length = along_k ? shape.k : 64;
    const double each = stride % tuning::sector_bytes != 0 ? cut_sector_nanoseconds
                        : stride % (2 * length) != 0       ? straddling_nanoseconds
                                                           : 0;
    return each * real(Index{shape.side} * shape.k / length);
  }

  bool along_k;
  Index stride;
};

Index tiles_of(const Product& product, const WarpgroupShape& shape) {
  return ceil_div(product.m(), shape.side) * ceil_div(product.n(), shape.side) * product.count();
}

double nanoseconds_of(const Product& product, const WarpgroupShape& shape, Index splits,
                      Index processors) {
  const double busy = shape.busy_nanoseconds + Lines(product.a).nanoseconds_in(shape) +
                      Lines(product.b.transposed()).nanoseconds_in(shape);
  const double k_tiles = real(ceil_div(ceil_div(product.k(), shape.k), splits));
  const auto wave_of = [&](Index teams) {
    const double delay = shape.delay_nanoseconds;
    const double all = real(teams) * busy;
    return teams == 0 ? 0 : k_tiles * std::sqrt(delay * delay + all * all) + shape.wave_nanoseconds;
  };
  const Index each = ceil_div(tiles_of(product, shape) * splits, processors);
  const Index full_waves = each / shape.teams_per_processor;
  const double time = real(full_waves) * wave_of(shape.teams_per_processor) +
                      wave_of(each % shape.teams_per_processor);
  if (splits == 1) return time;
  const double kilobytes = real(splits * product.c.size()) * sizeof(float) / 1024;
  return time + tuning::launch_nanoseconds + partial_sum_nanoseconds * kilobytes / real(processors);
}

WarpgroupLaunch cheapest_launch(const Product& product, bool may_split, Index processors) {
  WarpgroupLaunch best{product, 0, 1, HUGE_VAL};
  for (int which = 0; which < std::ssize(warpgroup_shapes); ++which) {
    const WarpgroupShape& shape = warpgroup_shapes[which];
    const Index most_splits =
        smaller(ceil_div(product.k(), shape.k),
                processors * shape.teams_per_processor / tiles_of(product, shape));
    for (Index splits = 1; splits == 1 || (may_split && splits <= most_splits);
         splits += ceil_div(splits, 3)) {
      const double time = nanoseconds_of(product, shape, splits, processors);
      if (time >= best.nanoseconds) continue;
      best.shape = which;
      best.splits = splits;
      best.nanoseconds = time;
    }
  }
  return best;
}

/// Cuts C after as many rows of the largest tiles as fill whole waves.
std::optional<std::pair<WarpgroupLaunch, WarpgroupLaunch>> cut_after_waves(const Product& product,
                                                                           Index processors) {
  const WarpgroupShape& shape = warpgroup_shapes[0];
  const Index wave = processors * shape.teams_per_processor;
  const Index tiles = tiles_of(product, shape);
  const Index rows = tiles / wave * wave / (tiles / ceil_div(product.m(), shape.side)) * shape.side;
  if (rows == 0 || rows >= product.m()) return {};
  return std::pair{cheapest_launch(product.rows({0, rows}), false, processors),
                   cheapest_launch(product.rows({rows, product.m()}), !is_half_type(product.c.type),
                                   processors)};
}

}  // namespace

bool suits_warpgroups(const Product& product) {
  const auto has_lines = [](const Operand& operand) {
    return is_run_of_halves(operand.rows) || is_run_of_halves(operand.columns);
  };
  return is_half_type(product.a.type) && product.b.type == product.a.type &&
         product.c.type <= ScalarType::float32 && !product.in_place && has_lines(product.a) &&
         has_lines(product.b) && product.k() <= Index{1} << 30;
}

std::optional<WarpgroupChoice> choose_warpgroups(const Product& product, Index processors) {
  if (!suits_warpgroups(product) ||
      smaller(smaller(product.m(), product.n()), product.k()) < least_extent) {
    return {};
  }
  // Such lines go one element at a time, which the tiled kernel does no worse.
  if ((Lines(product.a).stride | Lines(product.b.transposed()).stride) % 4 != 0) return {};

  WarpgroupChoice best{cheapest_launch(product, true, processors), {}};
  double least = best.bulk.nanoseconds;
  for (const Product& turned : {product, product.transposed()}) {
    const auto cut = cut_after_waves(turned, processors);
    if (!cut) continue;
    const auto& [bulk, rest] = *cut;
    const double time = bulk.nanoseconds + second_launch_nanoseconds + rest.nanoseconds;
    if (time >= least) continue;
    least = time;
    best = {bulk, rest};
  }
  if (best.bulk.splits > 1 && is_half_type(product.c.type)) return {};
  return best;
}

}  // namespace longstride::detail::gemm
