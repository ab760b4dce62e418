#pragma once

#include <algorithm>
#include <array>
#include <numeric>
#include <random>
#include <vector>

/// An unstructured mesh of the unit cube: jittered points in a random order, and six tetrahedra in
/// each cell between them.
struct Mesh {
  explicit Mesh(int cells) {
    const int side = cells + 1;
    std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): every run has the same mesh.
    std::uniform_real_distribution jitter(-0.15, 0.15);
    std::vector<int> number(static_cast<std::size_t>(side) * side * side);
    std::iota(number.begin(), number.end(), 0);
    std::shuffle(number.begin(), number.end(), random);
    coordinates.resize(3 * number.size());
    const std::array strides{1, side, side * side};
    for (int point = 0; point < std::ssize(number); ++point) {
      bool starts_a_cell = true;
      for (int axis = 0; axis < 3; ++axis) {
        const int i = point / strides[axis] % side;
        coordinates[3 * number[point] + axis] = (i + (i % cells == 0 ? 0 : jitter(random))) / cells;
        starts_a_cell &= i < cells;
      }
      if (!starts_a_cell) continue;
      std::array path = strides;
      do {
        corners.insert(corners.end(),
                       {number[point], number[point + path[0]], number[point + path[0] + path[1]],
                        number[point + path[0] + path[1] + path[2]]});
      } while (std::next_permutation(path.begin(), path.end()));
    }
  }

  std::vector<double> coordinates;  ///< Three for each point.
  std::vector<int> corners;         ///< Four points for each tetrahedron.
};
