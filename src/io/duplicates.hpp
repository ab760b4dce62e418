#pragma once

#include <mutex>
#include <string>

#include <longstride/sparse/host_csr.hpp>
#include "io/header.hpp"

namespace longstride::io {

/// Finds the first entry whose duplicates have a sum that the matrix's type cannot hold. Any thread
/// may show it a sum.
class DuplicateSums {
 public:
  struct Finding {
    detail::EntryList::Place place{detail::largest_index, 0};
    std::string cause;  ///< Empty if there is none.
  };

  DuplicateSums(Field field, bool for_float)
      : are_integers_(field != Field::real && field != Field::complex), for_float_(for_float) {}

  void check(detail::EntryList::Place place, std::span<const double> terms, double sum);

  Finding overflowed;
  Finding rounded;  ///< Of integers.

 private:
  void note(Finding& first, detail::EntryList::Place place, Index count, const char* fault);

  bool are_integers_;
  bool for_float_;
  std::mutex mutex_;
};

}  // namespace longstride::io
