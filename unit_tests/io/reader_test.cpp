#include <complex>
#include <map>

#include <longstride/matrix_io/matrix_files.hpp>
#include "support/testing.hpp"

namespace longstride::tests {
namespace {

using detail::HostCsr;
using detail::ScalarType;
using testing::AllOf;
constexpr const char* real_banner = "%%MatrixMarket matrix coordinate real general\n";

HostCsr read_file(const std::filesystem::path& path, ScalarType type = ScalarType::complex128) {
  return detail::matrix_io::read_matrix_file(PretendThreads(3), path, type, {});
}

HostCsr read_text(const std::string& text, ScalarType type = ScalarType::complex128) {
  const TemporaryFolder folder;
  folder.write("m.mtx", text);
  return read_file(folder.path / "m.mtx", type);
}

/// Such as "2x2 0,1=5 1,0=(5,1)".
std::string listing(const HostCsr& matrix) {
  std::string text = concatenate(matrix.row_count, "x", matrix.column_count);
  for (Index row = 0; row < matrix.row_count; ++row) {
    for (Index i = matrix.offsets[row]; i < matrix.offsets[row + 1]; ++i) {
      const double* value = &matrix.values[i * matrix.parts];
      text += concatenate(" ", row, ",", matrix.columns[i], "=");
      text +=
          matrix.parts == 1 ? concatenate(*value) : concatenate(std::complex(value[0], value[1]));
    }
  }
  return text;
}

std::string read_kind(const std::string& rest) {
  return listing(read_text("%%MatrixMarket matrix " + rest));
}

TEST(MatrixMarketReader, ReadsEveryKind) {
  EXPECT_EQ(read_kind("coordinate real general\n2 3 4\n2 3 1\n2 1 0\n1 2 5\n2 3 .5\n"),
            "2x3 0,1=5 1,0=0 1,2=1.5");
  EXPECT_EQ(read_kind("coordinate pattern symmetric\n2 2 2\n1 1\n1 2\n"), "2x2 0,0=1 0,1=1 1,0=1");
  EXPECT_EQ(read_kind("coordinate pattern skew-symmetric\n2 2 1\n2 1\n"), "2x2 0,1=-1 1,0=1");
  EXPECT_EQ(read_kind("coordinate integer skew-symmetric\n2 2 1\n2 1 7\n"), "2x2 0,1=-7 1,0=7");
  EXPECT_EQ(read_kind("coordinate complex hermitian\n2 2 1\n2 1 1 2\n"),
            "2x2 0,1=(1,-2) 1,0=(1,2)");
  EXPECT_EQ(read_kind("coordinate complex symmetric\n2 2 1\n2 1 1 2\n"), "2x2 0,1=(1,2) 1,0=(1,2)");
  EXPECT_EQ(read_kind("array real general\n2 2\n1\n2\n0\n4\n"), "2x2 0,0=1 0,1=0 1,0=2 1,1=4");
  EXPECT_EQ(read_kind("array integer symmetric\n2 2\n1\n2\n3\n"), "2x2 0,0=1 0,1=2 1,0=2 1,1=3");
  EXPECT_EQ(read_kind("array real skew-symmetric\n3 3\n1\n2\n3\n"),
            "3x3 0,1=-1 0,2=-2 1,0=1 1,2=-3 2,0=2 2,1=3");
  EXPECT_EQ(read_kind("coordinate real general\n0 0 0"), "0x0");
}

TEST(MatrixMarketReader, ReadsFilesAsPeopleSaveThem) {
  EXPECT_EQ(listing(read_text(
                "\xef\xbb\xbf%%MATRIXMARKET Matrix\tCoordinate REAL General \r\n\r\n % note\r\n "
                "2\t2 4 \r\n"
                "1 1 .45\r\n\r\n+1 02 +1\r\n% note\r\n2.0e+00 1 1D+03 % note\r\n2\t2\t-1e-999")),
            "2x2 0,0=0.45 0,1=1 1,0=1000 1,1=-0");
}

TEST(MatrixMarketReader, ReadsWhatSciPyAndFortranWrite) {
  EXPECT_EQ(read_kind("array unsigned-integer general\n1 1\n7\n"), "1x1 0,0=7");
  EXPECT_THROW(read_kind("array unsigned-integer general\n1 1\n-7\n"), FileError);
  EXPECT_THROW(read_kind("array unsigned-integer skew-symmetric\n2 2\n255\n"), FileError);
  EXPECT_EQ(read_kind("array real general\n1 4\n0.5+101\n-0.25-100\n1.-400\n1.0E+100\n"),
            "1x4 0,0=5e+100 0,1=-2.5e-101 0,2=0 0,3=1e+100");
}

TEST(MatrixMarketReader, SkipsCommentsOfAnyLength) {
  const std::string comment = "%" + std::string(9 << 20, 'x');
  const std::string text =
      concatenate(real_banner, comment, "\r\n2 2 2\n1 1 3 ", comment, "\n2 2 4\n", comment);
  EXPECT_EQ(listing(read_text(text)), "2x2 0,0=3 1,1=4");
  EXPECT_THAT(message_of<FileError>([&] { read_text(text + "\n1 1 1"); }), HasSubstr("line 7"));
}

std::vector<std::string> warnings_of(const std::string& rest,
                                     ScalarType type = ScalarType::float64) {
  const TemporaryFolder folder;
  folder.write("m.mtx", "%%MatrixMarket matrix " + rest);
  std::vector<std::string> warnings;
  detail::matrix_io::read_matrix_file(
      PretendThreads(3), folder.path / "m.mtx", type, {},
      [&](const std::string& warning) { warnings.push_back(warning); });
  return warnings;
}

TEST(MatrixMarketReader, WarnsOfRoundedIntegers) {
  const std::string exact = "array integer general\n1 5\n9007199254740992\n-1e22\n+016777217.0\n";
  EXPECT_THAT(warnings_of(exact + "9007199254740994\n0\n"), ElementsAre());
  EXPECT_THAT(
      warnings_of(exact + "9007199254740993\n9007199254740995\n"),
      ElementsAre(HasSubstr("m.mtx: line 6: double cannot hold the integer "
                            "'9007199254740993', whose nearest value is 9007199254740992")));
  EXPECT_THAT(warnings_of("array integer general\n1 1\n16777217\n", ScalarType::float32),
              ElementsAre(HasSubstr("line 3: float cannot hold")));
}

TEST(MatrixMarketReader, WarnsOfEntriesInBothTriangles) {
  const std::string start = "coordinate real symmetric\n3 3 4\n2 1 5\n1 3 1\n\n% note\n";
  EXPECT_THAT(warnings_of(start + "2 1 5\n3 3 1\n"), ElementsAre());
  EXPECT_THAT(
      warnings_of(start + "1 2 5\n3 1 1\n"),
      ElementsAre(HasSubstr("m.mtx: line 7: this line and line 3 list both (2, 1) and (1, 2)")));
  const TemporaryFolder folder;
  folder.write("both.mtx", "%%MatrixMarket matrix " + start + "1 2 5\n3 1 1\n");
  EXPECT_EQ(listing(detail::matrix_io::read_matrix_file(PretendThreads(3), folder.path / "both.mtx",
                                                        ScalarType::float64, {},
                                                        [](const std::string&) {})),
            "3x3 0,1=10 0,2=2 1,0=10 2,0=2");

  std::string far = "coordinate pattern skew-symmetric\n3 3 400002\n1 2\n";
  for (int i = 0; i < 400'000; ++i) far += "3 1\n";
  EXPECT_THAT(warnings_of(far + "2 1\n"),
              ElementsAre(HasSubstr("line 400004: this line and line 3 ")));
}

std::string refusal_of(const std::string& rest, ScalarType type = ScalarType::float64) {
  return message_of<FileError>([&] { read_text("%%MatrixMarket matrix " + rest, type); });
}

TEST(MatrixMarketReader, RefusesAmbiguousFilesIfNobodyIsWarned) {
  EXPECT_THAT(refusal_of("coordinate real symmetric\n2 2 2\n2 1 5\n1 2 5\n"),
              HasSubstr("m.mtx: line 4: this line and line 3 list both (2, 1) and (1, 2)"));
  EXPECT_THAT(refusal_of("array integer general\n1 1\n9007199254740993\n"),
              HasSubstr("m.mtx: line 3: double cannot hold the integer '9007199254740993'"));
  EXPECT_THAT(refusal_of("array integer general\n1 1\n16777217\n", ScalarType::float32),
              HasSubstr("line 3: float cannot hold"));

  const std::string twice = "coordinate integer general\n1 2 2\n1 2 1\n1 2 ";
  EXPECT_THAT(refusal_of(twice + "9007199254740992\n"),
              HasSubstr("m.mtx: the sum of the 2 values of (1, 2) is rounded in double"));
  EXPECT_THAT(refusal_of(twice + "16777216\n", ScalarType::float32), HasSubstr("rounded in float"));
  EXPECT_THAT(warnings_of(twice + "16777216\n", ScalarType::float32),
              ElementsAre(HasSubstr("rounded in float")));
  EXPECT_EQ(refusal_of(twice + "16777216\n"), "no error");
}

TEST(MatrixMarketReader, RefusesDuplicatesThatOverflow) {
  const std::string doubles = "coordinate real general\n1 1 2\n1 1 1e308\n1 1 1e308\n";
  EXPECT_THAT(refusal_of(doubles),
              HasSubstr("m.mtx: the sum of the 2 values of (1, 1) is beyond the range of double"));
  EXPECT_THROW(warnings_of(doubles), FileError);
  EXPECT_THAT(refusal_of("coordinate complex general\n1 1 2\n1 1 0 -3e38\n1 1 0 -3e38\n",
                         ScalarType::complex64),
              HasSubstr("beyond the range of float"));
  EXPECT_EQ(read_kind("coordinate real general\n1 1 2\n1 1 inf\n1 1 1\n"), "1x1 0,0=inf");
}

TEST(MatrixMarketReader, NamesTheFileTheLineAndTheCause) {
  const std::map<std::string, std::string> causes{
      {"", "line 1: the file ends before the line with the sizes"},
      {"2 -2 0\n", "line 2: the column count is negative"},
      {"2 2 1\n\n3 1 1\n", "line 4: the row 3 is outside 1 to 2"},
      {"2 2 1\n1 1\n", "line 3: the line ends before the value"},
      {"2 2 1\n1 1 1,5\n", "line 3: the value '1,5' is not a number"},
      {"2 2 1\n1 1 1 2\n", "line 3: unexpected '2'"},
      {"2 2 1\n1.5 1 1\n", "line 3: the row '1.5' is not a whole number"},
      {"2 2 1\n1 1 1e310\n", "line 3: the value '1e310' is beyond the range of double"},
      {"2 2 1\n1 1 1\n2 2 2\n", "line 4: there are more entries than the 1"},
      {"2 2 2\n1 1 1\n", "line 3: the file ends after 1 of the 2 entries"},
      {"2 2 4000000000000\n1 1 1\n", "line 2: the header promises 4000000000000 entries"},
      {"2 2 1\r1 1 1\r", "line 2: lines end in CR alone"},
      {"2 2 1\n1 1 1-2\n", "line 3: the value '1-2' is not a number"},
      {"%\r" + std::string(3 << 20, 'x'), "line 2: the line is longer than 1 MiB"},
      {std::string(3 << 20, 'x'), "line 2: the line is longer than 1 MiB"}};
  for (const auto& [body, cause] : causes) {
    EXPECT_THAT(message_of<FileError>([&text = body] { read_text(real_banner + text); }),
                HasSubstr("m.mtx: " + cause));
  }
  EXPECT_THAT(message_of<FileError>([] { read_text("\xff\xfe%"); }), HasSubstr("UTF-16"));
  EXPECT_THAT(message_of<FileError>([] { read_text("\x28\xb5\x2f\xfd"); }), HasSubstr("zstd -dc"));
  EXPECT_THAT(message_of<FileError>([] { read_text("%%MatrixMarket vector array real general"); }),
              HasSubstr("'vector', not matrix"));
  EXPECT_THAT(message_of<FileError>([] { read_file("/no/such.mtx"); }),
              HasSubstr("cannot open /no/such.mtx"));
  EXPECT_THAT(message_of<FileError>([] { read_file(testing::TempDir()); }), HasSubstr("directory"));
  EXPECT_THAT(message_of<FileError>([] {
                read_text(concatenate(real_banner, "1 1 1\n1 1 1e39"), ScalarType::float32);
              }),
              HasSubstr("range of float"));
  EXPECT_THAT(message_of<FileError>([] {
                read_text("%%MatrixMarket matrix array complex general\n0 0", ScalarType::float64);
              }),
              HasSubstr("is complex"));
  EXPECT_THAT(message_of<MemoryError>(
                  [] { read_text(concatenate(real_banner, "9000000000000000000 1 0\n")); }),
              AllOf(HasSubstr("line 2"), HasSubstr("needs")));
}

TEST(MatrixMarketReader, CountsLinesAcrossPieces) {
  constexpr Index count = 700'000;
  std::string body;
  for (Index i = 0; i < count; ++i) body += std::to_string(i % 1000 + 1) + " 1 1.000000\n";
  const HostCsr matrix = read_text(concatenate(real_banner, "1000 1 ", count, "\n", body));
  EXPECT_EQ(std::count(&matrix.values[0], &matrix.values[matrix.entry_count()], 700), 1000);
  EXPECT_THAT(
      message_of<FileError>([&] { read_text(concatenate(real_banner, "1000 1 200000\n", body)); }),
      HasSubstr("line 200003: there are more"));
  EXPECT_THAT(message_of<FileError>(
                  [&] { read_text(concatenate(real_banner, "1000 1 800000\n", body, "x")); }),
              HasSubstr("line 700003: the row 'x'"));
}

TEST(MatrixMarketReader, SurvivesMutations) {
  const ScopedVariable limit("LONGSTRIDE_MAX_MEMORY", "1M");
  const char* samples[] = {"coordinate real general\n% c\n3 4 3\n1 1 1.5\n3 4 -2e3\n2 2 7\n",
                           "coordinate complex hermitian\n3 3 2\n2 1 1 2\n3 3 4 0\n",
                           "array integer skew-symmetric\n3 3\n1\n2\n3\n",
                           "coordinate pattern symmetric\n9 9 2\n9 1\n5 5"};
  const std::string alphabet("0123456789 \n\r\t+-.eD%\xff\0", 22);
  Index accepted = 0;
  for (Index seed = 0; seed < 4000; ++seed) {
    Random random(seed);
    std::string text = concatenate("%%MatrixMarket matrix ", samples[seed % 4]);
    for (Index edits = 1 + random.below(3); edits > 0; --edits) {
      const Index place =
          std::ssize(text) -
          random.below(std::min(std::ssize(text), one_of<Index>(random, {25, 25, 90})));
      text.replace(place, random.below(3), one_of<Index>(random, {0, 1, 1, 1, 5, 19}),
                   alphabet[random.below(22)]);
    }
    const std::string refusal = message_of<Error>([&] {
      const HostCsr matrix = read_text(text);
      ++accepted;
      ASSERT_TRUE(std::ranges::is_sorted(matrix.offsets) &&
                  std::ssize(matrix.offsets) == matrix.row_count + 1)
          << seed;
      for (Index i = 0; i < matrix.entry_count(); ++i)
        ASSERT_TRUE(matrix.columns[i] >= 0 && matrix.columns[i] < matrix.column_count) << seed;
    });
    ASSERT_THAT(refusal, testing::AnyOf("no error", HasSubstr("m.mtx: line "),
                                        HasSubstr("m.mtx: the sum of")))
        << seed;
  }
  EXPECT_GT(accepted, 100);
}

TEST(MatrixMarketReader, JudgesThePublicSamples) {
  LONGSTRIDE_NEEDS_DATA();
  std::map<std::string, int> counts;
  for (const auto& file :
       std::filesystem::recursive_directory_iterator(data_folder() / "matrix_market")) {
    if (!file.is_regular_file()) continue;
    const std::string verdict = file.path().parent_path().filename();
    const std::string refusal = message_of<Error>([&] {
      // Some valid ones have integers that double cannot hold.
      detail::matrix_io::read_matrix_file(PretendThreads(3), file.path(), ScalarType::complex128,
                                          {}, [](const std::string&) {});
    });
    ++counts[verdict];
    if (verdict == "valid" || (verdict == "either" && refusal == "no error")) {
      EXPECT_EQ(refusal, "no error");
    } else {
      EXPECT_THAT(refusal, HasSubstr(file.path().string() + ": line "));
    }
  }
  EXPECT_EQ(counts.size(), 3);
}

}  // namespace
}  // namespace longstride::tests
