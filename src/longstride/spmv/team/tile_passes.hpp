#pragma once

// The launches of the passes over compressed rows, and their working memory.

#include <longstride/spmv/team/carries.hpp>
#include <longstride/spmv/team/planned_tile.hpp>
#include <longstride/spmv/team/tile_product.hpp>
#include <longstride/spmv/team/tile_walk.hpp>

namespace longstride::detail::spmv {

inline constexpr const char* tile_product_label = "longstride::spmv::tile_product";
inline constexpr const char* carries_label = "longstride::spmv::carries";

/// Calls launch(type) with the kernel for the vectors of `pass`.
template <class Team, template <class, class, int> class Source, class Scalar, class Launch>
void with_tile_kernel(ScalarType stored, const SpmvPass<Scalar>& pass, const Launch& launch) {
  constexpr int pack = SpmvPass<Scalar>::pack;
  if (pass.x.count == 1 && stored == scalar_type_of<Scalar>) {
    launch(std::type_identity<TileTimesVector<Team, Scalar, Source, false>>());
  } else if (pass.x.count == 1) {
    launch(std::type_identity<
           TileTimesVector<Team, Scalar, Source, !std::is_same_v<Scalar, float>>>());
  } else if (!pass.reads_rows_of_x()) {
    launch(std::type_identity<TileTimesColumns<Team, Scalar, Source, 1>>());
  } else if (!pass.has_pairs(pass.x)) {
    launch(std::type_identity<TileTimesColumns<Team, Scalar, Source, 4>>());
  } else {
    launch(std::type_identity<TileTimesColumns<Team, Scalar, Source, 4, pack>>());
  }
}

template <class Team, class Scalar>
class PlannedPasses {
 public:
  template <class Exec>
  PlannedPasses(const Exec& exec, const SharedPool& pool, const StoredRows& stored, Index width)
      : stored_(stored) {
    if (!stored.warp_tiles.splits_rows) return;
    carries_ =
        borrow(pool, carries_label, exec, 2 * stored.warp_tiles.count * width * bytes_of<Scalar>);
  }

  template <class Exec>
  void operator()(const Exec& exec, const SpmvPass<Scalar>& pass) const {
    const WarpTiles& tiles = stored_.warp_tiles;
    with_tile_kernel<Team, PlannedTile>(
        stored_.rows.type, pass, [&]<class Kernel>(std::type_identity<Kernel>) {
          launch_teams<Team>(tile_product_label, exec,
                             ceil_div(tiles.count, Kernel::threads / Team::lanes),
                             Kernel{{stored_.rows, tiles, carries_.data<Scalar>()}, pass});
        });
    if (!tiles.splits_rows) return;
    launch_teams<Team>(carries_label, exec, ceil_div(tiles.count, tuning::threads) * pass.y.count,
                       AddCarries<Team, Scalar>{tiles, carries_.data<Scalar>(), pass});
  }

 private:
  const StoredRows& stored_;
  Lease carries_;
};

template <class Team, class Scalar>
class WalkedPasses {
 public:
  template <class Exec>
  WalkedPasses(const Exec& exec, const SharedPool& pool, const StoredRows& stored, Index width)
      : rows_(stored.rows) {
    if (!stored.may_split_rows) return;
    // For any kernel's waves.
    const Index most = smaller(
        ceil_div(items(), tuning::tile_items),
        items() / tuning::ShareRule::most_items + resident_threads<Team>(exec) / Team::lanes);
    split_sums_ = borrow(pool, carries_label, exec, 2 * most * width * bytes_of<Scalar>);
    arrivals_ = borrow_counters(pool, exec, most);
  }

  template <class Exec>
  void operator()(const Exec& exec, const SpmvPass<Scalar>& pass) const {
    with_tile_kernel<Team, TileWalk>(
        rows_.type, pass, [&]<class Kernel>(std::type_identity<Kernel>) {
          constexpr int warps = Kernel::threads / Team::lanes;
          const tuning::ShareRule rule{Team::processors(exec) *
                                       arch::resident_teams<Kernel>(Team::limits) * warps};
          const Index teams =
              ceil_div(smaller(rule.most_shares(items()), rule.resident_warps), warps);
          launch_teams<Team>(tile_product_label, exec, teams,
                             Kernel{{rows_, rule, teams * warps, split_sums_.data<Scalar>(),
                                     arrivals_.data<ArrivalCounter>()},
                                    pass});
        });
  }

 private:
  [[nodiscard]] Index items() const { return rows_.row_count + rows_.capacity; }

  const Csr& rows_;
  Lease split_sums_;
  Lease arrivals_;
};

}  // namespace longstride::detail::spmv
