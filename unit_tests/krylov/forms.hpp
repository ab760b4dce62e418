#pragma once

#include <longstride/add/plan.hpp>
#include <longstride/spmv/plan.hpp>
#include <longstride/vector/calls.hpp>
#include "support/forms.hpp"

// The kernels that an iterative solver adds to the triangular solve and SpGEMM.
namespace longstride::tests {

struct SpmvForm {
  decltype(&detail::spmv::make_spmv_format<checks::Exec>) make;
  decltype(&detail::spmv::update_spmv_format<checks::Exec>) update;
  decltype(&detail::spmv::multiply_by_format<checks::Exec>) multiply;
  decltype(&detail::spmv::multiply_once<checks::Exec>) multiply_once;
};

struct AddForm {
  decltype(&detail::add::analyse_sum<checks::Exec>) analyse;
  decltype(&detail::add::write_sum<checks::Exec>) write;
  decltype(&detail::add::refresh_sum<checks::Exec>) refresh;
  decltype(&detail::add::map_sum<checks::Exec>) map;
  decltype(&detail::add::write_mapped<checks::Exec>) write_mapped;
};

using SumForm = decltype(&detail::vector::sum_into<checks::Exec>);
using AxpbyForm = decltype(&detail::vector::combine_vectors<checks::Exec>);

SpmvForm spmv_in(Form form);
AddForm add_in(Form form);
SumForm sum_in(Form form);
AxpbyForm axpby_in(Form form);

}  // namespace longstride::tests
