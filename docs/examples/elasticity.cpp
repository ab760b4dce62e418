// Linear elasticity on tetrahedra, from element matrices to a solution. A cube slides on its three
// faces through the origin, and a unit stress pulls at its top. The displacement is then linear, so
// the elements hold it exactly.
#include "conjugate_gradient.hpp"
#include "tetrahedra.hpp"

using Indices = Matrix::columns_view;
using ls::Index;

struct Material {
  double young;
  double poisson;
};

/// Unknown 3 p + axis moves point p along that axis. It is held if its coordinate is 0.
struct Body {
  Vector coordinates;
  Indices corners;

  [[nodiscard]] Index unknowns() const { return std::ssize(coordinates); }
  [[nodiscard]] Index elements() const { return std::ssize(corners) / 4; }
  /// 12 x 12 for each element, and then a 1 on the diagonal for each held unknown.
  [[nodiscard]] Index triplets() const { return 144 * elements() + unknowns(); }

  /// Assembly drops a triplet with a negative index.
  [[nodiscard]] KOKKOS_FUNCTION int free_unknown(Index element, Index local) const {
    const int unknown = 3 * corners(4 * element + local / 3) + static_cast<int>(local % 3);
    return coordinates(unknown) == 0 ? -1 : unknown;
  }

  /// Of the four shape functions. Returns the element's volume.
  KOKKOS_FUNCTION double find_gradients(Index element, double (&gradients)[4][3]) const {
    double edges[3][3];
    for (int i = 0; i < 9; ++i) {
      edges[i / 3][i % 3] = coordinates(3 * corners(4 * element + i / 3 + 1) + i % 3) -
                            coordinates(3 * corners(4 * element) + i % 3);
    }
    double determinant = 0;
    for (int i = 0; i < 9; ++i) {
      const double* u = edges[(i / 3 + 1) % 3];
      const double* v = edges[(i / 3 + 2) % 3];
      gradients[i / 3 + 1][i % 3] =
          u[(i + 1) % 3] * v[(i + 2) % 3] - u[(i + 2) % 3] * v[(i + 1) % 3];
      if (i < 3) determinant += edges[0][i] * gradients[1][i];
    }
    for (int axis = 0; axis < 3; ++axis) {
      gradients[0][axis] = 0;
      for (int a = 1; a < 4; ++a) gradients[0][axis] -= gradients[a][axis] /= determinant;
    }
    return Kokkos::abs(determinant) / 6;
  }
};

ls::AssemblyPlan<Matrix> plan_assembly(const Exec& exec, const Body& body) {
  const Indices rows("rows", body.triplets()), columns("columns", body.triplets());
  const Index of_elements = 144 * body.elements();
  ls::for_each_index(
      "indices", exec, body.triplets(), KOKKOS_LAMBDA(Index t) {
        if (t < of_elements) {
          rows(t) = body.free_unknown(t / 144, t / 12 % 12);
          columns(t) = body.free_unknown(t / 144, t % 12);
        } else {
          rows(t) = columns(t) =
              body.coordinates(t - of_elements) == 0 ? static_cast<int>(t - of_elements) : -1;
        }
      });
  return {exec, body.unknowns(), body.unknowns(), rows, columns};
}

void integrate(const Exec& exec, const Body& body, Material material, const Vector& values) {
  const double mu = material.young / (2 + 2 * material.poisson);
  const double lambda = 2 * mu * material.poisson / (1 - 2 * material.poisson);
  ls::fill(exec, values, 1);
  ls::for_each_index(
      "element matrices", exec, body.elements(), KOKKOS_LAMBDA(Index element) {
        double g[4][3];
        const double volume = body.find_gradients(element, g);
        for (int place = 0; place < 144; ++place) {
          const double* u = g[place / 36];
          const double* v = g[place % 12 / 3];
          const int i = place / 12 % 3;
          const int j = place % 3;
          const double along = i == j ? u[0] * v[0] + u[1] * v[1] + u[2] * v[2] : 0;
          values(144 * element + place) =
              volume * (lambda * u[i] * v[j] + mu * (u[j] * v[i] + along));
        }
      });
}

/// Each triangle of the top gives a third of its area to each corner.
Vector load_on_the_top(const Mesh& mesh) {
  std::vector<double> load(mesh.coordinates.size());
  const auto at = [&](int point, int axis) { return mesh.coordinates[3 * point + axis]; };
  for (auto corner = mesh.corners.begin(); corner != mesh.corners.end(); corner += 4) {
    std::vector<int> top;
    std::copy_if(corner, corner + 4, std::back_inserter(top), [&](int p) { return at(p, 2) == 1; });
    if (top.size() < 3) continue;
    const auto edge = [&](int to, int axis) { return at(top[to], axis) - at(top[0], axis); };
    const double area = std::abs(edge(1, 0) * edge(2, 1) - edge(1, 1) * edge(2, 0)) / 2;
    for (const int point : top) load[3 * point + 2] += area / 3;
  }
  return on_device(load);
}

/// The inverses of each point's 3 x 3 block.
struct BlockJacobi {
  using Blocks = Kokkos::View<double***, Kokkos::LayoutRight, Matrix::memory_space>;

  BlockJacobi(const Exec& exec, const Matrix& a) : inverses("inverses", a.row_count() / 3, 3, 3) {
    ls::diagonal(exec, a, inverses);
    ls::invert(exec, inverses, inverses);
  }

  void solve(const Exec& exec, const Vector& r, const Vector& z) const {
    const auto by_point = [](const Vector& v) { return Blocks(v.data(), v.size() / 3, 3, 1); };
    ls::gemm(exec, 1, inverses, by_point(r), 0, by_point(z));
  }

  Blocks inverses;
};

/// The largest difference from the known displacement, as a share of the top's.
double error_of(const Exec& exec, const Body& body, Material material, const Vector& x) {
  double error = 0;
  ls::reduce_indices(
      "error", exec, body.unknowns(),
      KOKKOS_LAMBDA(Index i, double& largest) {
        const double known = (i % 3 == 2 ? 1 : -material.poisson) * body.coordinates(i);
        largest = Kokkos::max(largest, Kokkos::abs(material.young * x(i) - known));
      },
      Kokkos::Max<double>(error));
  return error;
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Exec exec;
  const Mesh mesh(8);
  const Body body{on_device(mesh.coordinates), on_device(mesh.corners)};
  const Vector b = load_on_the_top(mesh);
  const Vector values("values", body.triplets());

  const ls::AssemblyPlan<Matrix> assembly = plan_assembly(exec, body);
  Material material{200, 0.3};
  integrate(exec, body, material, values);
  const Matrix k = assembly.assemble(exec, values);
  ls::IncompleteLu ilu(exec, k, {.fill_level = 1});

  const auto solves = [&](const char* name, const auto& preconditioner) {
    const Vector x("x", b.size());
    std::cout << name << ' ';
    const int iterations = conjugate_gradient(exec, k, preconditioner, b, x, most_iterations);
    return is_solved(exec, k, b, x, iterations) && error_of(exec, body, material, x) < 1e-6;
  };
  if (!solves("block Jacobi", BlockJacobi(exec, k)) || !solves("ILU(1)", ilu)) return 1;

  material = {70, 0.45};
  integrate(exec, body, material, values);
  assembly.assemble(exec, values, k);
  ilu.update_values(exec, k);
  return solves("block Jacobi", BlockJacobi(exec, k)) && solves("ILU(1)", ilu) ? 0 : 1;
}
