#pragma once

#include <longstride/add/plan.hpp>
#include <longstride/spmv/plan.hpp>
#include <longstride/vector/calls.hpp>
#include "support/forms.hpp"

// The kernels that an iterative solver adds to the triangular solve and SpGEMM.
namespace longstride::tests {

struct SpmvForm {
  decltype(&detail::make_spmv_format<checks::Exec>) make;
  decltype(&detail::update_spmv_format<checks::Exec>) update;
  decltype(&detail::multiply_by_format<checks::Exec>) multiply;
  decltype(&detail::multiply_once<checks::Exec>) multiply_once;
};

struct AddForm {
  decltype(&detail::analyse_sum<checks::Exec>) analyse;
  decltype(&detail::write_sum<checks::Exec>) write;
  decltype(&detail::refresh_sum<checks::Exec>) refresh;
};

using SumForm = decltype(&detail::sum_into<checks::Exec>);
using AxpbyForm = decltype(&detail::combine_vectors<checks::Exec>);

SpmvForm spmv_in(Form form);
AddForm add_in(Form form);
SumForm sum_in(Form form);
AxpbyForm axpby_in(Form form);

}  // namespace longstride::tests
