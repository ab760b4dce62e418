#include "io/output_file.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <random>

#include <longstride/base/message.hpp>
#include <longstride/errors.hpp>

namespace longstride::io {

namespace fs = std::filesystem;

OutputFile::OutputFile(const fs::path& path) : name_(path) {
  std::string mode = path.extension() == ".gz" ? "wb" : "wbT";
  std::error_code error;
  const fs::file_status old = fs::status(path, error);
  if (fs::exists(old) && access(path.c_str(), W_OK) != 0) fail(errno);
  if (!fs::exists(old) || fs::is_regular_file(old)) {
    // A symbolic link stays, and the file it names is replaced.
    target_ = fs::weakly_canonical(path, error);
    if (error) fail(error.value());
    temporary_ = target_.parent_path() /
                 detail::concatenate(".longstride-", getpid(), "-", std::random_device()());
    mode += 'x';
  }
  file_.reset(gzopen((temporary_.empty() ? path : temporary_).c_str(), mode.c_str()));
  if (!file_) fail(errno);
  if (fs::is_regular_file(old)) fs::permissions(temporary_, old.permissions(), error);
}

OutputFile::~OutputFile() {
  std::error_code already_gone;
  if (!temporary_.empty()) fs::remove(temporary_, already_gone);
}

void OutputFile::write(std::string_view text) {
  if (gzfwrite(text.data(), 1, text.size(), file_.get()) != text.size()) fail(errno);
}

void OutputFile::commit() {
  if (gzclose(file_.release()) != Z_OK) fail(errno);
  if (!temporary_.empty() && std::rename(temporary_.c_str(), target_.c_str()) != 0) fail(errno);
}

void OutputFile::fail(int error) const {
  throw FileError(detail::message("write_matrix_market", "cannot write ", name_.string(), ": ",
                                  std::strerror(error)));
}

}  // namespace longstride::io
