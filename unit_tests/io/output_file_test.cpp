#include "io/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include "support/testing.hpp"

namespace longstride::tests {
namespace {

namespace fs = std::filesystem;

void write_text(const fs::path& path, const char* text) {
  io::OutputFile file(path);
  file.write(text);
  file.commit();
}

TEST(MatrixMarketOutput, WritesTheFileThatADanglingLinkNames) {
  const TemporaryFolder folder;
  fs::create_directory(folder.path / "sub");
  fs::create_symlink("sub/second", folder.path / "first");
  fs::create_symlink("../new.mtx", folder.path / "sub/second");
  write_text(folder.path / "first", "text");
  EXPECT_TRUE(fs::is_symlink(folder.path / "first") && fs::is_symlink(folder.path / "sub/second"));
  EXPECT_EQ(contents_of(folder.path / "new.mtx"), "text");

  fs::create_symlink("loop", folder.path / "loop");
  EXPECT_THAT(message_of<FileError>([&] { write_text(folder.path / "loop", ""); }),
              HasSubstr("symbolic links"));
}

TEST(MatrixMarketOutput, ContinuesAnOpenDescriptor) {
  const TemporaryFolder folder;
  folder.write("log", "old ");
  const int descriptor = open((folder.path / "log").c_str(), O_WRONLY | O_APPEND);
  write_text(concatenate("/dev/fd/", descriptor), "new");
  close(descriptor);
  EXPECT_EQ(contents_of(folder.path / "log"), "old new");
}

TEST(MatrixMarketOutput, GoesStraightIntoAPipe) {
  const TemporaryFolder folder;
  const fs::path pipe = folder.path / "pipe";
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  const int reader = open(pipe.c_str(), O_RDONLY | O_NONBLOCK);
  write_text(pipe, "text");
  char received[8] = {};
  EXPECT_EQ(read(reader, received, sizeof(received) - 1), 4);
  close(reader);
  EXPECT_STREQ(received, "text");
}

TEST(MatrixMarketOutput, AnAbandonedFileLeavesNothing) {
  const TemporaryFolder folder;
  io::OutputFile(folder.path / "m.mtx").write("text");
  EXPECT_TRUE(fs::is_empty(folder.path));
}

}  // namespace
}  // namespace longstride::tests
