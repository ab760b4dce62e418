#include "common/spgemm_trials.hpp"

namespace longstride::benchmarks {
namespace {

using detail::HostCsr;

template <class Value>
HostCsr product_as(const HostCsr& a, const HostCsr& b) {
  using Matrix = peers::Widest<Value>;
  return detail::matrix_io::to_host("benchmarks", Exec(),
                                    spgemm(Exec(), on_device<Matrix>(a), on_device<Matrix>(b)));
}

}  // namespace

Factors::Factors(const std::vector<MatrixSource>& sources)
    : a_(std::make_shared<HostCsr>(load(sources[0]))), b_(a_) {
  if (sources.size() == 1 && a_->row_count != a_->column_count)
    throw NotApplicable("the matrix is not square");
  if (sources.size() > 1) b_ = std::make_shared<HostCsr>(load(sources[1]));
  if (sources.size() > 2) {
    const HostCsr last = load(sources[2]);
    b_ = std::make_shared<HostCsr>(b_->parts == 2 || last.parts == 2
                                       ? product_as<peers::Complex>(*b_, last)
                                       : product_as<double>(*b_, last));
  }
  if (a_->column_count != b_->row_count) {
    throw ShapeError(concatenate("the left factor has ", a_->column_count,
                                 " columns, but the right one has ", b_->row_count, " rows"));
  }
  for (Index i = 0; i < a_->entry_count(); ++i)
    multiplications_ += b_->offsets[a_->columns[i] + 1] - b_->offsets[a_->columns[i]];
}

Counters Factors::counters() const {
  return {{"flops", 2 * static_cast<double>(multiplications_)},
          {"multiplications", static_cast<double>(multiplications_)},
          {"rows", static_cast<double>(a_->row_count)},
          {"entries", static_cast<double>(a_->entry_count())},
          {"complex", is_complex() ? 1 : 0}};
}

}  // namespace longstride::benchmarks
