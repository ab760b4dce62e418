#pragma once

#include <zlib.h>

#include <filesystem>
#include <memory>
#include <string_view>

namespace longstride::io {

/// A file that appears whole or not at all: it is written under another name until commit().
/// A name that ends in .gz is compressed. Pipes and devices are written directly.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view text);
  void commit();

 private:
  [[noreturn]] void fail(int error) const;

  std::filesystem::path name_;
  std::filesystem::path target_;
  std::filesystem::path temporary_;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_{nullptr, gzclose};
};

}  // namespace longstride::io
