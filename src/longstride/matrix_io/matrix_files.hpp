#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include <longstride/base/scalar_type.hpp>
#include <longstride/sparse/host_csr.hpp>

// The compiled part of Longstride::io.
namespace longstride::detail::matrix_io {

/// Refuses values that `type` cannot hold.
HostCsr read_matrix_file(const HostExecutor& host, const std::filesystem::path& path,
                         ScalarType type, const std::function<void(double)>& progress,
                         const std::function<void(const std::string&)>& warn = {});

void write_coordinate_file(const HostExecutor& host, const std::filesystem::path& path,
                           const HostCsr& matrix);

/// `values` holds one column after another, with `parts` doubles for each element.
void write_array_file(const HostExecutor& host, const std::filesystem::path& path, Index rows,
                      Index columns, Index parts, const double* values);

}  // namespace longstride::detail::matrix_io
