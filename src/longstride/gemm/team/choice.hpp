#pragma once

// Chooses a kernel for teams and the size of its tiles, by an estimate of the time that each takes.
// These are pure functions, and addresses play no part, so a product always gets the same
// configuration.

#include <limits>
#include <optional>
#include <vector>

#include <longstride/gemm/product.hpp>
#include <longstride/gemm/team/estimate.hpp>

namespace longstride::detail::gemm {

/// What one team takes of a product, with `k` steps of k at a time.
struct TeamBlock {
  int matrices;
  int rows;
  int columns;
  int k;
};

/// The last tiles, too few to fill the processors. Their k is cut into parts of `steps` k-tiles and
/// a shorter one, and each part is a team's.
struct Tail {
  Index tiles = 0;
  Index steps = 1;
};

struct Device {
  Index processors;
  bool has_double_mma;
  bool has_half_mma;
  /// How many teams of each of kernels_for() these types a processor holds at once.
  std::span<const int> (*resident_teams)(ScalarType inputs, ScalarType result);
};

struct Choice {
  ScalarType inputs = ScalarType::float64;
  int kernel = -1;          ///< Among kernels_for() those operands.
  bool transposed = false;  ///< The kernel is given the transpose of the product.
  TeamBlock block{};
  Index splits = 1;  ///< Of k.
  Tail tail{};       ///< Only without splits.
  double nanoseconds = std::numeric_limits<double>::infinity();
};

/// The type of A and B, if the device has kernels that keep it in scratch memory. Otherwise C's.
ScalarType narrowest_input_type(ScalarType a, ScalarType b, ScalarType c, const Device& device);

/// The cheapest configuration of one kernel. Its kernel is -1 if that one cannot do the product.
Choice cheapest_with(const Product& product, const Device& device, ScalarType inputs, int kernel);

Choice choose_kernel(const Product& product, const Device& device);

struct Candidate {
  Choice choice;
  CostTerms load;
};

/// All that choose_kernel() chooses from.
std::vector<Candidate> candidates_for(const Product& product, const Device& device);

/// The kernel for the RealProducts of `product`, if they take less than `nanoseconds`.
std::optional<Choice> choose_real_products(const Product& product, const Device& device,
                                           double nanoseconds);

}  // namespace longstride::detail::gemm
