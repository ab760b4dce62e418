#include "io/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <random>

#include <longstride/base/message.hpp>
#include <longstride/errors.hpp>

namespace longstride::io {
namespace {

namespace fs = std::filesystem;

constexpr const char* own_descriptors = "/proc/self/fd/";

bool names_descriptor(const fs::path& path) {
  std::error_code missing;
  return fs::is_symlink(path, missing) &&
         fs::equivalent(path.parent_path(), own_descriptors, missing);
}

}  // namespace

OutputFile::OutputFile(std::string name) : name_(std::move(name)) {}

// It delegates so that the destructor cleans up if it throws.
OutputFile::OutputFile(const fs::path& path) : OutputFile(path.string()) {
  target_ = follow_links(path);
  descriptor_ = open_target();
  if (descriptor_ < 0) fail(errno);
  // zlib closes its descriptor, and a nameless file must stay open until it is linked.
  file_.reset(gzdopen(dup(descriptor_), path.extension() == ".gz" ? "wb" : "wbT"));
  if (!file_) fail(errno);
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

/// A symbolic link stays, and the file that it names is written, whether or not that exists.
fs::path OutputFile::follow_links(fs::path path) const {
  constexpr int most_links = 40;  // As in Linux.
  std::error_code missing;
  path = "." / path;
  for (int links = 0; fs::is_symlink(path, missing) && !names_descriptor(path); ++links) {
    if (links == most_links) fail(ELOOP);
    path = path.parent_path() / fs::read_symlink(path, missing);
  }
  return path;
}

int OutputFile::open_target() {
  // Opening /dev/stdout anew would lose its position, and that it appends.
  if (names_descriptor(target_)) return dup(std::stoi(target_.filename()));
  struct stat old{};
  const bool exists = stat(name_.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) return open(name_.c_str(), O_WRONLY | O_CLOEXEC);
  if (exists && access(name_.c_str(), W_OK) != 0) return -1;

  constexpr int flags = O_WRONLY | O_CLOEXEC;
  constexpr mode_t mode = 0666;
  const fs::path folder = target_.parent_path();
  temporary_ = folder / detail::concatenate(".longstride-", getpid(), "-", std::random_device()());
  int opened =
      access(own_descriptors, F_OK) == 0 ? open(folder.c_str(), flags | O_TMPFILE, mode) : -1;
  is_nameless_ = opened >= 0;
  if (!is_nameless_) opened = open(temporary_.c_str(), flags | O_CREAT | O_EXCL, mode);
  if (exists && opened >= 0) fchmod(opened, old.st_mode & ~S_IFMT);
  return opened;
}

void OutputFile::write(std::string_view text) {
  if (gzfwrite(text.data(), 1, text.size(), file_.get()) != text.size()) fail(errno);
}

void OutputFile::commit() {
  if (gzclose(file_.release()) != Z_OK) fail(errno);
  // A link cannot replace a file, so the name comes in two steps.
  if (is_nameless_ && linkat(AT_FDCWD, detail::concatenate(own_descriptors, descriptor_).c_str(),
                             AT_FDCWD, temporary_.c_str(), AT_SYMLINK_FOLLOW) != 0) {
    fail(errno);
  }
  if (!temporary_.empty() && std::rename(temporary_.c_str(), target_.c_str()) != 0) fail(errno);
}

void OutputFile::fail(int error) const {
  if (error == ENOMEM) throw std::bad_alloc();
  throw FileError(
      detail::message("write_matrix_market", "cannot write ", name_, ": ", std::strerror(error)));
}

}  // namespace longstride::io
