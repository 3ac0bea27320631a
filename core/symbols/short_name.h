// Function names that fit a view. The inspector and the command line keep the whole name.
#pragma once

#include <string>
#include <string_view>

namespace perfscope {

/// Replaces the template and parameter lists of a long C++ or Rust name with an ellipsis, the most
/// deeply nested first, until it is short: "std::vector<…>::push_back". Other names stay whole.
std::string shortName(std::string_view name);

} // namespace perfscope
