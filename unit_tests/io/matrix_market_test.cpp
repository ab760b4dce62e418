#include <longstride/matrix_market.hpp>

#include "support/sparse.hpp"

namespace longstride::tests {
namespace {

namespace fs = std::filesystem;

TEST(MatrixMarket, RoundTripsExactly) {
  const TemporaryFolder folder;
  for (Index seed = 0; seed < 8; ++seed) {
    with_matrix_type(seed, [&]<class Matrix>(const Matrix&) {
      using Limits = std::numeric_limits<detail::RealOf<typename Matrix::value_type>>;
      Random random(seed);
      const auto any = [&] {
        return std::ldexp(random.signed_fraction(),
                          static_cast<int>(random.signed_fraction() * Limits::max_exponent));
      };
      Rows rows{900,
                {{{0, -0.0}, {1, Limits::max()}, {2, Limits::denorm_min()}, {3, -HUGE_VAL}}, {}}};
      rows.rows.resize(300);
      for (Index i = 3; i < 900; ++i)
        rows.rows[2 + random.below(290)].push_back({i, {any(), any()}});
      const auto matrix = rows.as<Matrix>();
      const fs::path path = folder.path / (seed < 4 ? "m.mtx" : "m.mtx.gz");
      write_matrix_market(Exec(), path, matrix);
      EXPECT_EQ(contents_of(path)[0], seed < 4 ? '%' : '\x1f');
      double progress = 0;
      const auto read =
          read_matrix_market<Matrix>(Exec(), path, [&](double fraction) { progress = fraction; });
      EXPECT_TRUE(Rows::of(read) == Rows::of(matrix) &&
                  same_bits(to_vector(read.values()), to_vector(matrix.values())))
          << seed;
      EXPECT_EQ(progress, 1);
    });
  }
  fs::resize_file(folder.path / "m.mtx.gz", 5000);
  EXPECT_THAT(message_of<FileError>([&] {
                read_matrix_market<CsrMatrix<Complex>>(Exec(), folder.path / "m.mtx.gz");
              }),
              HasSubstr("cut short"));
}

TEST(MatrixMarket, WritesAViewByColumns) {
  const TemporaryFolder folder;
  const auto cells = to_device<double>({1, 2, 3, 4.5});
  write_matrix_market(Exec(), folder.path / "x.mtx", strided(cells.data(), 2, 2, 2, 1));
  EXPECT_EQ(contents_of(folder.path / "x.mtx"),
            "%%MatrixMarket matrix array real general\n2 2\n1\n3\n2\n4.5\n");
}

TEST(MatrixMarket, ReplacesAFileOnlyWithAWholeOne) {
  const TemporaryFolder folder;
  folder.write("old.mtx", "old");
  fs::permissions(folder.path / "old.mtx", fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("old.mtx", folder.path / "link.mtx");
  using Matrix = CsrMatrix<double>;
  EXPECT_THROW(
      write_matrix_market(Exec(), folder.path / "old.mtx", Rows{1, {{{5, 1}}}}.as<Matrix>()),
      StructureError);
  EXPECT_THROW(write_matrix_market(Exec(), folder.path / "no/new.mtx", Matrix()), FileError);
  EXPECT_THROW(write_matrix_market(Exec(), folder.path, Matrix()), FileError);
  EXPECT_EQ(contents_of(folder.path / "old.mtx"), "old");

  write_matrix_market(Exec(), folder.path / "link.mtx", Matrix());
  EXPECT_THAT(contents_of(folder.path / "old.mtx"), testing::EndsWith("\n0 0 0\n"));
  EXPECT_EQ(fs::status(folder.path / "old.mtx").permissions() & fs::perms::others_read,
            fs::perms::none);
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path), {}), 2);
}

TEST(MatrixMarket, HandsWarningsToTheCaller) {
  const TemporaryFolder folder;
  folder.write("m.mtx", "%%MatrixMarket matrix array integer general\n1 1\n16777217\n");
  std::string warnings;
  read_matrix_market<CsrMatrix<float>>(Exec(), folder.path / "m.mtx", {},
                                       [&](const std::string& warning) { warnings += warning; });
  EXPECT_THAT(warnings, HasSubstr("line 3: float cannot hold"));
}

TEST(MatrixMarket, RefusesColumnsThatTheTypeCannotHold) {
  const TemporaryFolder folder;
  folder.write("m.mtx",
               "%%MatrixMarket matrix coordinate real general\n1 5000000000 1\n1 5000000000 2\n");
  EXPECT_THAT(message_of<OverflowError>(
                  [&] { read_matrix_market<CsrMatrix<double>>(Exec(), folder.path / "m.mtx"); }),
              HasSubstr("m.mtx"));
  EXPECT_THAT(
      to_vector(
          read_matrix_market<CsrMatrix<double, Index>>(Exec(), folder.path / "m.mtx").columns()),
      ElementsAre(4'999'999'999));
}

}  // namespace
}  // namespace longstride::tests
