#include <longstride/spgemm/host/long_rows.hpp>
#include <longstride/spgemm/host/row_counter.hpp>
#include <longstride/spgemm/tuning.hpp>

namespace longstride::detail::spgemm {
namespace {

constexpr const char* label = "longstride::spgemm::symbolic";

/// Of the products, the entries of A and the rows. The mean length of B's rows serves unless some
/// are much longer.
Index estimate_work(const HostExecutor& host, const Operands& operands) {
  const Index entries = operands.a_pattern.entry_count;
  const Index mean = ceil_div(operands.b_pattern.entry_count, operands.b.row_count);
  if (operands.b_pattern.longest_row <= 8 * mean) {
    return saturating_sum(saturating_product(entries, mean + 1), operands.a.row_count);
  }
  std::atomic<Index> products{0};
  host.run_shares(label, entries, host.workers_for(entries, 4 * tuning::least_thread_work),
                  [&](Span mine) {
                    const Patterns<IndexArray> in(operands);
                    Index sum = 0;
                    for (Index i = mine.begin; i < mine.end; ++i) sum += in.b_row(i).size();
                    products += sum;
                  });
  return products + entries + operands.a.row_count;
}

/// Whether B is too large for the cache, and neighbouring rows of A go to distant rows of it.
bool is_scattered(const Operands& operands) {
  constexpr Index samples = 32;
  constexpr Index cached_entries = Index{1} << 16;
  constexpr Index near = 128;
  if (operands.b_pattern.entry_count < cached_entries) return false;
  const Patterns<IndexArray> in(operands);
  Index distant = 0;
  for (Index i = 0; i < samples; ++i) {
    const Index entry = static_cast<Index>(mix_bits(i + 1) % operands.a_pattern.entry_count);
    const Span mine = in.a_row(row_of_entry(in.a_offsets, {0, operands.a.row_count}, entry));
    // In a regular matrix, the like entry of the row before is next to this one.
    if (entry < mine.size()) continue;
    distant += std::abs(in.a_columns[entry] - in.a_columns[entry - mine.size()]) > near ? 1 : 0;
  }
  return 2 * distant > samples;
}

/// The first row of share `which`, where a row weighs as much as an entry.
Index first_row_of(const Operands& operands, Index shares, Index which) {
  struct Weights {
    IndexArray offsets;
    Index operator[](Index row) const { return offsets[row] + row; }
  };
  const Index rows = operands.a.row_count;
  if (which == shares) return rows;
  return last_at_most(Weights{operands.a.offsets}, Index{0}, rows,
                      share(operands.a_pattern.entry_count + rows, shares, which).begin);
}

/// What one thread has found. Until all are known, a task's entries start at 0.
struct Findings {
  std::vector<ProductTask> tasks;
  std::vector<Index> long_rows;
};

/// Each row is a multiple of at most one short row of B.
ProductTask count_scaled_rows(const Operands& operands, IndexArray shapes, Span rows) {
  const Patterns<IndexArray> in(operands);
  Index entries = 0;
  for (Index row = rows.begin; row < rows.end; ++row) {
    const Span mine = in.a_row(row);
    const Index length = mine.size() > 0 ? in.b_row(mine.begin).size() : 0;
    shapes.set(row, 2 * length);
    entries += length;
  }
  return {rows, {}, {0, entries}, entries};
}

/// Counts rows until it meets a long one.
template <class Columns>
[[gnu::flatten]] ProductTask count_rows(const Operands& operands, const HostProductPlan& plan,
                                        RowCounter& shared_counter, Span rows, Index thread_share) {
  const bool has_long_rows =
      operands.most_row_products() > thread_share || operands.a_pattern.longest_row > thread_share;
  if (operands.only_scales() && !has_long_rows)
    return count_scaled_rows(operands, plan.shapes, rows);
  // Local copies stay in registers.
  const Patterns<Columns> in(operands);
  const IndexArray shapes = plan.shapes;
  const Index columns = operands.b.column_count;
  const bool holds_all = !has_long_rows && columns <= plan.for_rows.dense_columns &&
                         operands.b_pattern.longest_row <= tuning::longest_unmeasured_row;
  Index unlike_rows = 0;  // Since the last that repeated the one before.
  RowCounter counter = shared_counter;
  const Prefetcher prefetcher(operands, false);
  const Prefetcher* chosen = plan.prefetches ? &prefetcher : nullptr;

  Index entries = 0;
  Index products = 0;
  Index row = rows.begin;
  // The last row that the counter counted.
  struct {
    Span a_entries{-1, -1};
    Index products = 0;
    Index length = 0;
  } last;
  for (counter.forget(); row < rows.end; ++row) {
    const WholeRow<Columns> source{in, in.a_row(row), chosen};
    RowCounter::Shape shape{0, false};
    if (source.a_entries.size() == 1 && in.b_ascends) {
      shape.length = in.b_row(source.a_entries.begin).size();
      if (shape.length > thread_share) break;
      products += shape.length;
      counter.forget();
    } else if (last.a_entries.end == source.a_entries.begin && shapes[row - 1] != 0 &&
               in.have_same_columns(source.a_entries, last.a_entries)) {
      // As the unknowns of one node have.
      shape = {last.length, true};
      products += last.products;
      last.a_entries = source.a_entries;
    } else if (holds_all && ++unlike_rows % tuning::rows_between_trials > tuning::rows_of_a_trial) {
      last = {source.a_entries, 0, 0};
      shape.length = last.length = counter.count_among_all(source, columns, last.products);
      products += last.products;
    } else {
      if (source.a_entries.size() > thread_share) break;
      const RowExtent extent = measure(source);
      if (extent.products == 0) {
        counter.forget();
      } else {
        if (extent.products > thread_share || !counter.holds(extent)) break;
        shape = counter.count(source.again(), extent);
        if (shape.repeats) unlike_rows = 0;
        products += extent.products;
        last = {source.a_entries, extent.products, shape.length};
      }
    }
    shapes.set(row, 2 * shape.length + (shape.repeats ? 1 : 0));
    entries += shape.length;
  }
  shared_counter = counter;
  return {{rows.begin, row}, {}, {0, entries}, products};
}

Findings count_ordinary_rows(const HostExecutor& host, const Operands& operands,
                             const HostProductPlan& plan, const Lease& tables, Index shares,
                             Index thread_share) {
  const bool is_narrow = !operands.a.columns.wide && !operands.b.columns.wide;
  const auto count = is_narrow ? count_rows<NarrowColumns> : count_rows<IndexArray>;
  std::vector<Findings> found(static_cast<std::size_t>(plan.workers));
  TaskQueue queue(shares);
  host.run(label, plan.workers, [&](Index worker) {
    RowCounter counter({plan.for_rows, tables, operands.a.type, worker}, operands.seed());
    queue.drain([&](Index which) {
      Span rows{first_row_of(operands, shares, which), first_row_of(operands, shares, which + 1)};
      while (rows.size() > 0) {
        const ProductTask task = count(operands, plan, counter, rows, thread_share);
        if (task.rows.size() > 0) found[worker].tasks.push_back(task);
        if (task.rows.end < rows.end) found[worker].long_rows.push_back(task.rows.end);
        rows.begin = task.rows.end + 1;
      }
    });
  });
  Findings all;
  for (const Findings& some : found) {
    all.tasks.insert(all.tasks.end(), some.tasks.begin(), some.tasks.end());
    all.long_rows.insert(all.long_rows.end(), some.long_rows.begin(), some.long_rows.end());
  }
  return all;
}

/// Puts the tasks in order, and gives each its place in C.
ProductSize place_tasks(HostProductPlan& plan) {
  std::ranges::sort(plan.tasks, {}, [](const ProductTask& task) {
    return std::pair(task.rows.begin, task.columns.begin);
  });
  ProductSize size;
  Index row_start = 0;
  for (ProductTask& task : plan.tasks) {
    if (task.columns.begin == 0) row_start = size.entry_count;
    task.entries = {size.entry_count, size.entry_count + task.entries.size()};
    size = {size.multiplication_count + task.products, task.entries.end};
    if (task.is_piece()) plan.shapes.set(task.rows.begin, 2 * (task.entries.end - row_start));
  }
  return size;
}

}  // namespace

ProductSize count_on_host(const HostExecutor& host, const Borrow& borrow, const Operands& operands,
                          HostProductPlan& plan) {
  namespace tuning = tuning;
  const Index work = estimate_work(host, operands);
  const Index columns = operands.b.column_count;
  const Index most_products = operands.most_row_products();
  plan.workers = host.workers_for(work, tuning::least_thread_work);
  plan.prefetches = is_scattered(operands);
  plan.shapes.wide = smaller(most_products, columns) > INT32_MAX;
  plan.shape_memory =
      borrow("longstride::spgemm::rows", operands.a.row_count * plan.shapes.width());
  plan.shapes.data = plan.shape_memory.data();
  // Clearing a dense accumulator must not cost more than the work that it serves.
  const Index dense = std::min({columns, tuning::widest_dense_row, 1024 + work / plan.workers});
  plan.for_rows = size_accumulators("longstride::spgemm::tables", operands.a.type, plan.workers,
                                    tuning::host_row_bytes, dense,
                                    smaller(most_products, tuning::most_hashed_entries));

  const bool is_alone = plan.workers == 1;
  const Index shares = is_alone ? 1
                                : smaller(plan.workers * tuning::tasks_per_thread,
                                          2 * work / tuning::least_thread_work);
  const Index thread_share =
      is_alone ? largest_index
               : larger(tuning::least_shared_work, work / plan.workers / tuning::thread_shares);
  Findings found = count_ordinary_rows(host, operands, plan,
                                       borrow_accumulators(borrow, plan.for_rows, plan.workers),
                                       shares, thread_share);
  plan.tasks = std::move(found.tasks);
  if (!found.long_rows.empty()) {
    const auto pieces =
        count_long_rows(host, borrow, operands, found.long_rows, thread_share, plan);
    plan.tasks.insert(plan.tasks.end(), pieces.begin(), pieces.end());
  }
  return place_tasks(plan);
}

bool has_planned_offsets(const HostExecutor& host, const HostProductPlan& plan,
                         IndexArray offsets) {
  const Index rows = plan.tasks.back().rows.end;
  std::atomic<bool> differs = offsets[0] != 0;
  host.run_shares(
      "longstride::spgemm::offsets", rows, host.workers_for(rows, Index{1} << 17), [&](Span mine) {
        const IndexArray given = offsets;
        const IndexArray shapes = plan.shapes;
        Index differences = 0;
        for (Index row = mine.begin; row < mine.end; ++row) {
          differences |=
              static_cast<Index>(static_cast<std::uint64_t>(given[row + 1]) - given[row]) ^
              shapes[row] >> 1;
        }
        if (differences != 0) differs = true;
      });
  return !differs;
}

}  // namespace longstride::detail::spgemm
