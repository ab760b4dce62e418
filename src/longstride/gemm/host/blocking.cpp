#include <longstride/gemm/host/blocking.hpp>
#include <longstride/gemm/tuning.hpp>

#include <algorithm>

namespace longstride::detail::gemm {
namespace {

/// A multiple of `granule` near `most` that cuts `extent` into equal blocks.
Index even_block(Index extent, Index most, Index granule) {
  const Index blocks = ceil_div(extent, std::max(granule, most / granule * granule));
  return round_up(ceil_div(extent, blocks), granule);
}

class Planner {
 public:
  Planner(const HostKernels& kernels, const Product& product, Index m, Index n, Index k)
      : kernels_(kernels),
        product_(product),
        element_(kernels.element_bytes),
        m_(m),
        n_(n),
        k_(k) {}

  [[nodiscard]] Blocking outer_products() const {
    const Operand& a = product_.a;
    const Operand& b = product_.b;
    const bool is_narrow = n_ * kernels_.parts <= tuning::widest_unpacked;
    const bool is_small =
        saturating_product(k_, a.columns.stride) <= 2 * tuning::first_level_bytes &&
        n_ * kernels_.parts <= 4 * tuning::widest_unpacked;
    // Such an A is read in the order of its memory, also where it must be widened on the way.
    const bool streams_a = !product_.in_place && !a.is_selected() &&
                           is_contiguous(a.rows, element_bytes(a.type)) && (is_narrow || is_small);
    Blocking plan;
    plan.packs_a = !streams_a || !is_plain(a, product_);
    plan.buffers_c = !has_columns_in_c();

    Index kc = tuning::kc_bytes * kernels_.parts / element_;
    // So few rows leave room for longer runs of B.
    if (m_ <= 2 * kernels_.mr && b.rows.is_closer_than(b.columns)) kc *= 4;
    // Far apart, each of its columns is a stream from memory.
    if (streams_a && !is_small) {
      kc = std::min(kc,
                    std::max(k_ <= 2 * tuning::streams ? k_ : tuning::streams,
                             2 * tuning::first_level_bytes / std::max<Index>(1, a.columns.stride)));
    }
    plan.kc = even_block(k_, kc, k_ > kc ? std::min<Index>(kc, kernels_.lanes) : 1);

    const Index mc_bytes = !streams_a && !(is_narrow && a.columns.is_closer_than(a.rows))
                               ? tuning::second_level_bytes * kernels_.lanes * element_ / 64
                               : tuning::first_level_bytes;
    plan.mc = even_block(m_, mc_bytes / (plan.kc * element_), kernels_.mr);
    if (is_widened_as_one(a, product_)) plan.mc = round_up(m_, kernels_.mr);
    const bool b_is_near =
        b.rows.stride * plan.kc <= 2 * tuning::first_level_bytes || plan.kc <= tuning::streams;
    plan.packs_b =
        !is_plain(b, product_) || (!streams_a && (!b_is_near || (!is_narrow && m_ > 4 * plan.mc)));

    const Index b_room = m_ > plan.mc ? tuning::third_level_bytes : tuning::second_level_bytes;
    Index columns = plan.packs_b ? b_room / (plan.kc * element_) : n_;
    if (plan.buffers_c) columns = std::min<Index>(columns, 128);
    plan.nc = even_block(n_, std::max<Index>(columns, 2 * widest_in_place), kernels_.nr);
    plan.band = m_;
    if (plan.buffers_c || streams_a) choose_band(plan, kernels_.mr);
    reserve(plan);

    const double vectors = real(ceil_div(m_, kernels_.lanes));
    const double tiles = real(ceil_div(m_, kernels_.mr)) * real(ceil_div(n_, kernels_.nr));
    const double sums = vectors * real(round_up(n_ * kernels_.parts, 2));
    // Two products a cycle, or as many loads, unless a tile waits for its own sums.
    const double step = std::max({sums / 2, tiles * 4});
    plan.cycles = step * real(k_) + (2 * sums + 10 * tiles) * real(ceil_div(k_, plan.kc));
    if (plan.packs_a) plan.cycles += packing(a, m_, k_) * real(ceil_div(n_, plan.nc));
    if (plan.packs_b) {
      const double times = is_widened_as_one(b.transposed(), product_) ? 1 : 2;
      plan.cycles += b.rows.is_closer_than(b.columns) ? packing(b, k_, n_)
                                                      : times * packing(b.transposed(), n_, k_);
    }
    if (plan.buffers_c) plan.cycles += scattering();
    return plan;
  }

  [[nodiscard]] Blocking dot_products() const {
    const Operand& a = product_.a;
    const Operand& b = product_.b;
    Blocking plan;
    plan.uses_dots = true;
    plan.buffers_c = !has_columns_in_c();
    plan.packs_a = !is_plain(a, product_) || !is_contiguous(a.columns, element_);
    plan.packs_b = !is_plain(b, product_) || !is_contiguous(b.rows, element_);
    const bool reads_once = n_ <= kernels_.dot_columns && !plan.packs_a;
    plan.kc = even_block(k_, (reads_once ? 4 : 1) * tuning::dot_bytes / element_, kernels_.lanes);
    plan.nc = even_block(n_, 32, kernels_.dot_columns);
    plan.mc =
        even_block(m_, tuning::first_level_bytes / (plan.kc * element_), HostKernels::dot_rows);
    choose_band(plan, HostKernels::dot_rows);
    if (reads_once) plan.mc = plan.band;
    reserve(plan);

    const double sums = real(round_up(m_, HostKernels::dot_rows)) * real(n_ * kernels_.parts);
    const double steps = real(ceil_div(k_, kernels_.lanes));
    plan.cycles = sums * (steps * 0.8 + 2 * real(ceil_div(k_, plan.kc)));
    if (plan.buffers_c) plan.cycles += scattering();
    if (plan.packs_a) plan.cycles += packing(a.transposed(), k_, m_) * real(ceil_div(n_, plan.nc));
    if (plan.packs_b) plan.cycles += packing(b, k_, n_) * real(ceil_div(m_, plan.band));
    return plan;
  }

 private:
  static double real(Index count) { return static_cast<double>(count); }

  /// Whether a micro-kernel can write C where it lies.
  [[nodiscard]] bool has_columns_in_c() const {
    return is_contiguous(product_.c.rows, element_) && product_.c.columns.selection == nullptr;
  }

  /// The sums of a band stay in the cache from one block of k to the next.
  void choose_band(Blocking& plan, Index granule) const {
    const bool is_one_pass = k_ <= plan.kc && !plan.packs_b;
    const Index room = is_one_pass ? tuning::first_level_bytes : tuning::second_level_bytes / 2;
    plan.band = even_block(m_, room / (std::min(n_, plan.nc) * element_), granule);
    if (is_one_pass && !plan.buffers_c) plan.band = m_;
    plan.mc = std::min(plan.mc, round_up(plan.band, granule));
  }

  void reserve(Blocking& plan) const {
    const Index line_bytes = round_up(plan.kc * element_, cache_line_bytes);
    plan.a_bytes = plan.packs_a ? plan.mc * line_bytes : 0;
    plan.b_bytes = plan.packs_b ? plan.nc * line_bytes : 0;
    plan.c_bytes = plan.buffers_c ? plan.nc * round_up(plan.band * element_, cache_line_bytes) : 0;
  }

  /// The cycles that it takes to make the rows of an operand contiguous.
  [[nodiscard]] double packing(const Operand& operand, Index rows, Index columns) const {
    if (is_widened_as_one(operand, product_))
      return 2 * real(rows) * real(columns) / real(kernels_.lanes);
    const double each = 1.5 * real(rows) * real(columns);
    const double passes = operand.type == product_.c.type ? 1 : 2;
    const Index stored = element_bytes(operand.type);
    const double vectors = real(ceil_div(rows, kernels_.lanes));
    if (is_contiguous(operand.rows, stored)) return (2 * vectors + 4) * real(columns);
    if (!is_contiguous(operand.columns, stored)) return passes * each;
    return passes * std::min(each, 4 * vectors * real(round_up(columns, kernels_.lanes)));
  }

  [[nodiscard]] double scattering() const { return 1.5 * real(m_) * real(n_ * kernels_.parts); }

  const HostKernels& kernels_;
  const Product& product_;
  Index element_;
  Index m_;
  Index n_;
  Index k_;
};

}  // namespace

Blocking choose_blocking(const HostKernels& kernels, const Product& product, Index m, Index n,
                         Index k) {
  const Planner planner(kernels, product, m, n, k);
  const Blocking outer = planner.outer_products();
  if (product.in_place) return outer;
  const Blocking dots = planner.dot_products();
  return dots.cycles < outer.cycles ? dots : outer;
}

Blocking orient(const HostKernels& kernels, Product& product) {
  const Blocking given = choose_blocking(kernels, product, product.m(), product.n(), product.k());
  if (product.in_place) return given;
  const Product transpose = product.transposed();
  const Blocking other =
      choose_blocking(kernels, transpose, transpose.m(), transpose.n(), transpose.k());
  if (other.cycles >= given.cycles) return given;
  product = transpose;
  return other;
}

}  // namespace longstride::detail::gemm
