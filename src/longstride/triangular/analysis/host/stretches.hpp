#pragma once

#include <longstride/triangular/host/pipeline.hpp>
#include <longstride/triangular/triangle_rows.hpp>

namespace longstride::detail::triangular {

/// The arrays of an OrderedTriangle that do not depend on the values.
struct OrderedPattern {
  IndexArray row_at_position;
  IndexArray offsets;
  IndexArray keys;
};

/// Orders the rows and fills `pattern`. `levels` is room for an index a row.
Pipeline make_pipeline(const HostExecutor& host, const TriangleRows& rows, IndexArray levels,
                       const OrderedPattern& pattern);

}  // namespace longstride::detail::triangular
