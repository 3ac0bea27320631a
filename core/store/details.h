// Titled tables of text, for what is shown but not queried: a sample's registers, the host.
#pragma once

#include <string>
#include <vector>

namespace perfscope {

struct DetailRow {
    std::string name;
    std::string value;
    /// A line on what the value means, or on why there is none.
    std::string explanation;
};

struct DetailSection {
    std::string title;
    std::vector<DetailRow> rows;
};

} // namespace perfscope
