// The symbolic phase of ILU(k) as sparse products. The entries of level l are the new ones in
// L(a) U(b) over all a + b = l - 1, where L(a) and U(b) are the strict triangles of exactly those
// levels. So no row waits for another.

#include <longstride/ilu/fill.hpp>

#include <deque>

#include <longstride/add/plan.hpp>
#include <longstride/sparse/group_entries.hpp>
#include <longstride/spgemm/plan.hpp>

namespace longstride::detail::ilu {
namespace {

constexpr const char* function = "IncompleteLu";
constexpr const char* label = "longstride::incomplete_lu::fill";

}  // namespace

struct EntriesOfLevel {
  const float* marks;
  float wanted;
  bool is_upper;

  LONGSTRIDE_INLINE Destination operator()(Index row, IndexArray columns, Index entry) const {
    const Index column = columns[entry];
    const bool is_kept = marks[entry] == wanted && (is_upper ? column > row : column < row);
    return is_kept ? Destination{row, column} : Destination{};
  }
};

struct MarkNewEntries {
  float* marks;
  float mark;

  KOKKOS_FUNCTION void operator()(Index entry) const {
    if (marks[entry] == 0) marks[entry] = mark;
  }
};

struct CountUp {
  IndexArray indices;

  KOKKOS_FUNCTION void operator()(Index i) const { indices.set(i, i); }
};

namespace {

template <class Exec>
class Filler {
 public:
  Filler(const Exec& exec, const Csr& given, const Csr& types)
      : exec_(exec), size_(given.row_count), types_(types), all_(allocate(given.capacity)) {
    copy_pattern(label, exec, all_.matrix, given);
    set_bytes(exec, all_.values.data(), all_.values.bytes(), 0);
  }

  void add_diagonal() {
    const LevelledPattern identity = allocate(size_);
    for_each_index(label, exec_, size_ + 1, CountUp{identity.matrix.offsets});
    for_each_index(label, exec_, size_, CountUp{identity.matrix.columns});
    unite(identity);
  }

  LevelledPattern fill_to(Index last_level) && {
    mark_new_entries(0);
    // No two entries can make a level beyond twice the highest, plus 1.
    for (Index level = 1, highest = 0; level <= smaller(last_level, 2 * highest + 1); ++level) {
      lower_.push_back(triangle_of(level - 1, false));
      upper_.push_back(triangle_of(level - 1, true));
      const Index before = all_.matrix.capacity;
      for (Index a = 0; a < level; ++a) unite_product(lower_[a], upper_[level - 1 - a]);
      mark_new_entries(level);
      if (all_.matrix.capacity > before) highest = level;
    }
    return std::move(all_);
  }

 private:
  /// The factors will have at least these entries, with their own and the solvers' copies.
  [[nodiscard]] LevelledPattern allocate(Index entries) const {
    require_index_range(function, types_, size_, entries);
    require_memory<typename Exec::memory_space>(
        "longstride::IncompleteLu's fill", exec_,
        saturating_product(entries, 2 * types_.columns.width() + 3 * element_bytes(types_.type)));
    LevelledPattern made{{},
                         IndexBuffer(Lifetime::call, label, exec_, size_ + 1, entries),
                         IndexBuffer(Lifetime::call, label, exec_, entries, size_),
                         temporary<float>(label, exec_, entries)};
    made.matrix = {size_,
                   size_,
                   size_ + 1,
                   entries,
                   made.offsets.array,
                   made.columns.array,
                   made.values.data(),
                   ScalarType::float32};
    return made;
  }

  void mark_new_entries(Index level) const {
    for_each_index(
        label, exec_, all_.matrix.capacity,
        MarkNewEntries{all_.values.template data<float>(), static_cast<float>(level + 1)});
  }

  [[nodiscard]] Groups triangle_of(Index level, bool is_upper) const {
    Groups triangle = group_entries(label, exec_, all_.matrix, all_.matrix.capacity,
                                    {size_, size_, Lifetime::call},
                                    EntriesOfLevel{all_.values.template data<float>(),
                                                   static_cast<float>(level + 1), is_upper});
    triangle.sources = {};
    return triangle.entry_count > 0 ? std::move(triangle) : Groups();
  }

  void unite_product(const Groups& lower, const Groups& upper) {
    if (lower.entry_count == 0 || upper.entry_count == 0) return;
    Csr a = lower.as_rows(size_, ScalarType::float32);
    Csr b = upper.as_rows(size_, ScalarType::float32);
    a.values = b.values = all_.values.data();  // Any numbers serve.
    const spgemm::SpgemmAnalysis plan =
        spgemm::analyse_product(function, exec_, library_pool(), a, b, {});
    if (plan.entry_count == 0) return;
    const LevelledPattern product = allocate(plan.entry_count);
    spgemm::write_product(exec_, plan, a, b, product.matrix, spgemm::Target::fresh);
    unite(product);
  }

  /// New entries get the mark 0.
  void unite(const LevelledPattern& more) {
    const add::SumAnalysis plan =
        add::analyse_sum(exec_, {{1, 0}, all_.matrix, {0, 0}, more.matrix});
    if (plan.entry_count == all_.matrix.capacity) return;
    LevelledPattern sum = allocate(plan.entry_count);
    add::write_sum(exec_, plan, sum.matrix);
    all_ = std::move(sum);
  }

  const Exec& exec_;
  Index size_;
  Csr types_;
  LevelledPattern all_;
  std::deque<Groups> lower_;  ///< By level.
  std::deque<Groups> upper_;
};

}  // namespace

template <class Exec>
LevelledPattern fill_in(const Exec& exec, const Csr& given, const IluOptions& options,
                        const Csr& types) {
  Filler<Exec> filler(exec, given, types);
  if (options.least_pivot > 0) filler.add_diagonal();
  return std::move(filler).fill_to(options.fill_level);
}

#define LONGSTRIDE_INSTANTIATE(Exec) \
  template LevelledPattern fill_in(const Exec&, const Csr&, const IluOptions&, const Csr&);
LONGSTRIDE_FOR_EACH_SPACE(LONGSTRIDE_INSTANTIATE)

}  // namespace longstride::detail::ilu
