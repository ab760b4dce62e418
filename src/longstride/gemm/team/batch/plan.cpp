#include <longstride/gemm/team/batch/plan.hpp>

#include <algorithm>
#include <bit>
#include <cmath>

#include <longstride/gemm/team/batch/costs.hpp>
#include <longstride/gemm/tuning.hpp>

namespace longstride::detail::gemm {
namespace {

constexpr int longest_side = 1024;
constexpr int longest_block_side = 160;
constexpr int widest_unrivalled = 32;
constexpr int most_rounds = 4;
/// Smaller blocks of a matrix that lies together are not worth cutting further, and smaller ones
/// still have rows too short to store from registers.
constexpr int least_cut_elements = 900;
constexpr int least_unstaged_elements = 169;
constexpr int mma_k = 4;

int parts_of(int whole, int part) { return (whole + part - 1) / part; }

/// The size of `parts` equal parts, in whole units unless there is only one.
int part_size(int whole, int parts, int unit) {
  return smaller(whole, parts_of(parts_of(whole, parts), unit) * unit);
}

int power_of_two_in(int count) {
  return static_cast<int>(std::bit_floor(static_cast<unsigned>(count)));
}

bool is_interleaved(const Operand& operand) {
  return operand.matrices.stride != 0 && operand.matrices.is_closer_than(operand.rows) &&
         operand.matrices.is_closer_than(operand.columns);
}

bool has_ragged_lines(const Operand& operand) {
  const auto stride = [](const Axis& axis) { return axis.extent > 1 ? axis.stride : 0; };
  return (stride(operand.rows) | stride(operand.columns)) % tuning::sector_bytes != 0;
}

/// About the scratch memory that some operands take. An OperandTile is exact, but slow to make.
struct Room {
  int fixed = 0;
  int of_matrix = 0;

  Room operator+(const Room& other) const {
    return {fixed + other.fixed, of_matrix + other.of_matrix};
  }
  [[nodiscard]] int bytes(int matrices) const { return fixed + matrices * of_matrix; }
  [[nodiscard]] int matrices_in(int room) const { return (room - fixed) / larger(of_matrix, 1); }
};

/// Calls visit(plan) for each block of one kernel that is worth an estimate.
template <class Visit>
class BatchBlocks {
 public:
  BatchBlocks(const Product& product, const BatchDevice& device, int kernel, bool transposed,
              const Visit& visit)
      : product_(product),
        shape_(batch_kernels(product.c.type, device.has_mma)[kernel]),
        processors_(device.processors),
        kernel_(kernel),
        transposed_(transposed),
        element_(static_cast<int>(element_bytes(product.c.type))),
        m_(static_cast<int>(product.m())),
        n_(static_cast<int>(product.n())),
        k_(static_cast<int>(product.k())),
        interleaves_(is_interleaved(product.a) || is_interleaved(product.b) ||
                     is_interleaved(product.c)),
        fewest_(interleaves_ ? static_cast<int>(tuning::sector_bytes) / element_ : 1),
        most_(static_cast<int>(std::clamp<Index>(ceil_div(product.count(), processors_), fewest_,
                                                 Index{most_rounds} * batch_threads))),
        visit_(visit) {}

  /// Cuts the matrices ever finer, to a little beyond the first block that takes a single round.
  void operator()() const {
    if (shape_.uses_mma && (interleaves_ || larger(m_, n_) <= shape_.rows / 2)) return;
    const int unit = shape_.uses_mma ? static_cast<int>(tuning::column_granule) : 1;
    int down = parts_of(m_, longest_block_side);
    int across = parts_of(n_, longest_block_side);
    for (int finer = interleaves_ ? 4 : 2; finer > 0;) {
      const int rows = part_size(m_, down, unit);
      const int columns = part_size(n_, across, unit);
      const int shares = parts_of(rows, shape_.rows) * parts_of(columns, shape_.columns);
      if (shares * fewest_ <= most_rounds * shape_.shares_at_once()) offer(rows, columns, shares);
      if (shares * fewest_ <= shape_.shares_at_once()) {
        if (!interleaves_ && rows * columns < least_cut_elements) return;
        --finer;
      }
      const bool cuts_columns = !product_.in_place && columns > shape_.columns;
      if (rows <= shape_.rows && !cuts_columns) return;
      ++(cuts_columns && (columns > rows || rows <= shape_.rows) ? across : down);
    }
  }

 private:
  [[nodiscard]] Room room_of(const Operand& operand, int rows, int columns) const {
    if (is_interleaved(operand)) return {rows * columns * chunk_bytes, rows * columns * element_};
    const bool rows_first = operand.rows.is_closer_than(operand.columns);
    const Index line = Index{rows_first ? rows : columns} * element_;
    const bool has_gaps =
        line != (rows_first ? operand.columns : operand.rows).stride || line % crowding_bytes == 0;
    const int padding = shape_.uses_mma ? 2 * chunk_bytes : chunk_bytes + element_ / 2;
    int bytes =
        rows * columns * element_ + (has_gaps ? (rows_first ? columns : rows) * padding : 0);
    if (bytes != operand.matrices.stride || bytes % crowding_bytes == 0) bytes += chunk_bytes;
    return operand.matrices.stride == 0 ? Room{bytes + chunk_bytes, 0} : Room{chunk_bytes, bytes};
  }

  [[nodiscard]] Room room_of_inputs(int rows, int columns, int k) const {
    return room_of(product_.a, rows, k) + room_of(product_.b, k, columns);
  }

  /// Interleaved matrices fill whole sectors, and as far as they can whole warps.
  [[nodiscard]] int evened(int matrices, int rounds) const {
    matrices = std::clamp(matrices, 0, most_);
    if (!interleaves_) return matrices;
    return matrices < 32 && rounds == 1 ? matrices / fewest_ * fewest_ : power_of_two_in(matrices);
  }

  void offer(int rows, int columns, int shares) const {
    const Operand& c = product_.c;
    if (!is_interleaved(c)) offer_rounds({0, rows, columns, k_, 1, interleaves_, true}, shares);
    if (is_interleaved(c) || (!interleaves_ && rows * columns >= least_unstaged_elements &&
                              c.columns.is_closer_than(c.rows)))
      offer_rounds({0, rows, columns, k_, 1, interleaves_, false}, shares);
  }

  /// With all of k at once in each number of rounds, and then in one round with steps of k.
  void offer_rounds(BatchBlock block, int shares) const {
    const int room = shape_.scratch_bytes();
    const int at_once = shape_.shares_at_once();
    const Room inputs = room_of_inputs(block.rows, block.columns, k_);
    const Room results =
        block.stages_results ? room_of(product_.c, block.rows, block.columns) : Room();
    const int in_one_round = smaller(at_once / shares, results.matrices_in(room));
    const auto offer_whole = [&](int matrices, int rounds) {
      if (matrices <= block.matrices || matrices < fewest_) return;
      block.matrices = matrices;
      if (parts_of(matrices * shares, at_once) == rounds) estimate(block, shares);
    };
    const int whole = evened(smaller(in_one_round, inputs.matrices_in(room)), 1);
    if (interleaves_) offer_whole(power_of_two_in(whole), 1);
    offer_whole(whole, 1);
    const int that_fit = (inputs + results).matrices_in(room);
    for (int rounds = 2; rounds <= most_rounds; ++rounds)
      offer_whole(evened(smaller(rounds * at_once / shares, that_fit), rounds), rounds);

    block.matrices = evened(in_one_round, 1);
    if (block.matrices <= whole || block.matrices < fewest_) return;
    offer_steps(block, shares);
    if (!interleaves_ || std::has_single_bit(static_cast<unsigned>(block.matrices))) return;
    block.matrices = power_of_two_in(block.matrices);
    if (block.matrices > whole) offer_steps(block, shares);
  }

  void offer_steps(BatchBlock block, int shares) const {
    const int unit = shape_.uses_mma ? mma_k : 1;
    const int least = room_of_inputs(block.rows, block.columns, 1).bytes(block.matrices);
    const int further = room_of_inputs(block.rows, block.columns, 2).bytes(block.matrices) - least;
    for (block.stages = 1; block.stages <= 2; ++block.stages) {
      const int spare = shape_.scratch_bytes() / block.stages - least;
      const int most = (1 + spare / larger(further, 1)) / unit * unit;
      if (spare < 0 || most == 0) return;
      block.k = part_size(k_, larger(parts_of(k_, most), 2), unit);
      estimate(block, shares);
    }
  }

  void estimate(const BatchBlock& block, int shares_of_matrix) const {
    namespace costs = batch_costs;
    const Index all_teams = ceil_div(product_.count(), block.matrices) * parts_of(m_, block.rows) *
                            parts_of(n_, block.columns);
    const auto teams = static_cast<double>(ceil_div(all_teams, processors_));
    const int shares = block.matrices * shares_of_matrix;
    const double warps = shape_.uses_mma ? shares : parts_of(shares, batch_mma_lanes);
    const double rounds = parts_of(shares, shape_.shares_at_once());
    const double steps = parts_of(k_, block.k);
    const double lines = shape_.uses_mma ? 7 : shape_.rows + shape_.columns;
    const double instructions = (is_complex_type(product_.c.type) ? 4 : 1) * shape_.rows *
                                shape_.columns *
                                (shape_.uses_mma ? parts_of(k_, mma_k) / 128. : k_);
    const bool is_double = element_ == (is_complex_type(product_.c.type) ? 16 : 8);
    const double arithmetic =
        shape_.uses_mma
            ? costs::mma * instructions
            : (is_double ? costs::double_multiply_add : costs::float_multiply_add) * instructions +
                  costs::operand_byte * k_ * lines * element_;

    const auto bytes_of_tile = [&](const Operand& operand, double elements) {
      return elements * element_ * (operand.matrices.stride == 0 ? 1 : block.matrices);
    };
    const double loaded =
        bytes_of_tile(product_.a, block.rows * k_) + bytes_of_tile(product_.b, block.columns * k_);
    const double stored = bytes_of_tile(product_.c, block.rows * block.columns);
    const double staged = loaded * (product_.converts() ? costs::conversion_factor : 1) +
                          (block.stages_results ? stored : 0);

    const double work = teams * (steps * (costs::step + costs::line_set_up * warps * lines) +
                                 warps * arithmetic + costs::staged_byte * staged);
    const double memory =
        costs::memory_byte * bytes_in_memory() / static_cast<double>(processors_) +
        teams * of_lines(block, rounds);
    const double delays =
        std::ceil(teams / shape_.teams_per_processor) *
        (steps * (block.stages == 1 ? costs::lone_stage_delay : costs::stage_delay) +
         rounds *
             (costs::round_delay +
              instructions * (shape_.uses_mma ? costs::mma_delay : costs::multiply_add_delay)) +
         costs::loaded_byte_delay * loaded);
    const auto fourth = [](double time) { return time * time * time * time; };
    visit_(BatchPlan{kernel_, transposed_, block,
                     std::sqrt(std::sqrt(fourth(work) + fourth(memory) + fourth(delays)))});
  }

  [[nodiscard]] double bytes_in_memory() const {
    const auto bytes = [](const Operand& operand) {
      const Index size = operand.matrices.stride == 0 ? 0 : operand.size();
      return static_cast<double>(size * element_bytes(operand.type));
    };
    return bytes(product_.a) + bytes(product_.b) +
           bytes(product_.c) * (is_zero(product_.beta) ? 1 : 2);
  }

  /// What memory loses because a team's lines are short.
  [[nodiscard]] double of_lines(const BatchBlock& block, double rounds) const {
    namespace costs = batch_costs;
    const int line_bytes = block.matrices * element_;
    const auto reading = [&](const Operand& operand, int lines) {
      if (!is_interleaved(operand)) return 0.;
      double line = costs::read_line;
      if (has_ragged_lines(operand) || line_bytes % (2 * tuning::sector_bytes) != 0)
        line += costs::ragged_read_line;
      if (line_bytes <= tuning::sector_bytes) line += costs::read_sector;
      return line * lines * k_;
    };
    double writing = block.stages_results ? 0 : costs::unstaged_result * block.matrices;
    if (is_interleaved(product_.c)) {
      writing = costs::written_line + costs::written_line_byte * line_bytes;
      if (has_ragged_lines(product_.c)) {
        writing += costs::ragged_written_line + costs::ragged_line_round * (rounds - 1) +
                   (line_bytes < costs::long_line_bytes ? costs::short_ragged_line : 0);
      }
    }
    return reading(product_.a, block.rows) + reading(product_.b, block.columns) +
           writing * block.rows * block.columns;
  }

  const Product& product_;
  const BatchShape& shape_;
  Index processors_;
  int kernel_;
  bool transposed_;
  int element_;
  int m_;
  int n_;
  int k_;
  bool interleaves_;
  int fewest_;  ///< Matrices in a block.
  int most_;
  const Visit& visit_;
};

template <class Visit>
void for_each_batch_plan(const Product& given, const BatchDevice& device, const Visit& visit) {
  if (given.count() == 1 || std::max({given.m(), given.n(), given.k()}) > longest_side ||
      given.a.is_selected() || given.b.is_selected() || given.c.is_selected())
    return;
  // Neighbouring threads go along a row.
  const bool transposed =
      !given.in_place && !is_interleaved(given.c) && !given.c.columns.is_closer_than(given.c.rows);
  const Product product = transposed ? given.transposed() : given;
  for (int kernel = 0; kernel < std::ssize(batch_kernels(given.c.type, device.has_mma)); ++kernel)
    BatchBlocks(product, device, kernel, transposed, visit)();
}

/// Shrinks the block where its padding takes more than a Room said.
std::optional<BatchPlan> fitted(BatchPlan plan, const Product& given, const BatchDevice& device) {
  const Product product = plan.transposed ? given.transposed() : given;
  const BatchShape& shape = batch_kernels(product.c.type, device.has_mma)[plan.kernel];
  BatchBlock& block = plan.block;
  for (;;) {
    const BatchLayout layout(product, shape, block);
    if (layout.bytes <= shape.scratch_bytes()) return plan;
    const bool has_room_for_c = !block.stages_results || layout.c.bytes <= shape.scratch_bytes();
    const bool takes_steps = block.k < product.k() || block.matrices_first || block.matrices == 1;
    if (layout.rounds == 1 && has_room_for_c && takes_steps && block.k > 1) {
      const auto k = static_cast<int>(product.k());
      const int unit = shape.uses_mma && block.k > mma_k ? mma_k : 1;
      block.k = part_size(k, parts_of(k, (block.k - 1) / unit * unit), unit);
    } else if (block.matrices > 1) {
      block.matrices = larger(1, block.matrices * shape.scratch_bytes() / layout.bytes);
    } else if (block.rows > 1) {
      block.rows = parts_of(block.rows, 2);
    } else {
      return {};
    }
  }
}

}  // namespace

std::optional<BatchPlan> plan_batch(const Product& product, const BatchDevice& device) {
  std::optional<BatchPlan> best;
  for_each_batch_plan(product, device, [&](const BatchPlan& plan) {
    if (!best || plan.nanoseconds < best->nanoseconds) best = plan;
  });
  return best ? fitted(*best, product, device) : best;
}

std::vector<BatchPlan> batch_candidates(const Product& product, const BatchDevice& device) {
  std::vector<BatchPlan> all;
  for_each_batch_plan(product, device, [&](const BatchPlan& plan) {
    if (const auto fit = fitted(plan, product, device)) all.push_back(*fit);
  });
  return all;
}

bool suits_only_batch_kernels(const Product& product) {
  // With so few uses of each element, scratch memory may save nothing.
  const bool uses_elements_twice = product.m() * product.n() <= product.m() + product.n();
  return std::max({product.m(), product.n(), product.k()}) <= widest_unrivalled &&
         !(uses_elements_twice && is_interleaved(product.c));
}

}  // namespace longstride::detail::gemm
