#include <longstride/sparse/host_csr.hpp>

#include <algorithm>
#include <numeric>
#include <utility>

namespace longstride::detail {
namespace {

constexpr const char* label = "longstride::sparse::assemble";

/// Each worker owns a range of rows, so none needs atomics and the order of the lists is kept.
class RowOwners {
 public:
  RowOwners(const HostExecutor& host, Index row_count, const std::vector<EntryList>& lists)
      : host_(host), row_count_(row_count), lists_(lists), rows_of_list_(lists.size()) {
    host.run(label, std::ssize(lists), [&](Index which) {
      Span rows{row_count, 0};
      for (const auto& place : lists[which].places) {
        rows = {std::min(rows.begin, place.row), std::max(rows.end, place.row + 1)};
      }
      rows_of_list_[which] = rows;
    });
  }

  template <class Body>
  void for_each_entry(const Body& body) const {
    // A worker may have to read every list, so more of them would only add traffic.
    const Index workers = std::min<Index>(host_.concurrency(), 16);
    host_.run_shares(label, row_count_, workers, [&](Span mine) {
      for (Index which = 0; which < std::ssize(lists_); ++which) {
        const Span rows = rows_of_list_[which];
        if (rows.end <= mine.begin || rows.begin >= mine.end) continue;
        const EntryList& list = lists_[which];
        for (Index i = 0; i < std::ssize(list.places); ++i) {
          const Index row = list.places[i].row;
          if (row >= mine.begin && row < mine.end) body(row, list, i);
        }
      }
    });
  }

 private:
  const HostExecutor& host_;
  Index row_count_;
  const std::vector<EntryList>& lists_;
  std::vector<Span> rows_of_list_;
};

class RowSorter {
 public:
  RowSorter(HostCsr& matrix, const SumCheck& check) : matrix_(matrix), check_(check) {}

  /// Returns where the row ends once its duplicates are merged.
  Index operator()(Index row, Span entries) {
    Index* columns = matrix_.columns.get();
    double* values = matrix_.values.get();
    const Index parts = matrix_.parts;
    if (std::adjacent_find(columns + entries.begin, columns + entries.end, std::greater_equal()) ==
        columns + entries.end) {
      return entries.end;
    }
    order_.clear();
    for (Index i = 0; i < entries.size(); ++i) order_.emplace_back(columns[entries.begin + i], i);
    std::sort(order_.begin(), order_.end());
    unsorted_.assign(values + entries.begin * parts, values + entries.end * parts);

    Index end = entries.begin;
    for (auto first = order_.begin(), last = first; first != order_.end(); first = last, ++end) {
      columns[end] = first->first;
      while (last != order_.end() && last->first == columns[end]) ++last;
      for (Index part = 0; part < parts; ++part) {
        terms_.clear();
        for (auto repeat = first; repeat != last; ++repeat)
          terms_.push_back(unsorted_[repeat->second * parts + part]);
        const double sum = std::accumulate(terms_.begin() + 1, terms_.end(), terms_.front());
        values[end * parts + part] = sum;
        if (check_ && terms_.size() > 1) check_({row, columns[end]}, terms_, sum);
      }
    }
    return end;
  }

 private:
  HostCsr& matrix_;
  const SumCheck& check_;
  std::vector<std::pair<Index, Index>> order_;
  std::vector<double> unsorted_;
  std::vector<double> terms_;
};

void close_gaps(HostCsr& matrix, const std::vector<Index>& row_ends) {
  Index kept = 0;
  for (Index row = 0; row < matrix.row_count; ++row) {
    const Span old{std::exchange(matrix.offsets[row], kept), row_ends[row]};
    if (old.begin != kept) {
      std::copy(&matrix.columns[old.begin], &matrix.columns[old.end], &matrix.columns[kept]);
      std::copy(&matrix.values[old.begin * matrix.parts], &matrix.values[old.end * matrix.parts],
                &matrix.values[kept * matrix.parts]);
    }
    kept += old.size();
  }
  matrix.offsets.back() = kept;
}

}  // namespace

void HostCsr::allocate_entries() {
  columns = std::make_unique_for_overwrite<Index[]>(static_cast<std::size_t>(entry_count()));
  values =
      std::make_unique_for_overwrite<double[]>(static_cast<std::size_t>(entry_count() * parts));
}

Index assembly_bytes(Index row_count, Index entry_count, Index parts) {
  return saturating_sum(saturating_product(row_count, 2 * bytes_of<Index>),
                        saturating_product(entry_count, (3 + 2 * parts) * bytes_of<Index>));
}

HostCsr assemble(const HostExecutor& host, Index row_count, Index column_count, Index parts,
                 std::vector<EntryList> lists, const SumCheck& check) {
  HostCsr matrix{row_count, column_count,
                 parts,     std::vector<Index>(static_cast<std::size_t>(row_count) + 1),
                 {},        {}};
  const RowOwners owners(host, row_count, lists);
  owners.for_each_entry([&](Index row, const EntryList&, Index) { ++matrix.offsets[row + 1]; });
  std::partial_sum(matrix.offsets.begin(), matrix.offsets.end(), matrix.offsets.begin());
  matrix.allocate_entries();

  std::vector<Index> row_ends = matrix.offsets;
  owners.for_each_entry([&](Index row, const EntryList& list, Index i) {
    const Index entry = row_ends[row]++;
    matrix.columns[entry] = list.places[i].column;
    for (Index part = 0; part < parts; ++part) {
      matrix.values[entry * parts + part] = list.values.empty() ? 1 : list.values[i * parts + part];
    }
  });
  lists.clear();

  host.run_shares(label, row_count, host.concurrency(), [&](Span mine) {
    RowSorter sort(matrix, check);
    for (Index row = mine.begin; row < mine.end; ++row) {
      row_ends[row] = sort(row, {matrix.offsets[row], row_ends[row]});
    }
  });
  close_gaps(matrix, row_ends);
  return matrix;
}

}  // namespace longstride::detail
