// Reads what a DetailsView shows.
#pragma once

#include "ui/views/common/details_view.h"

#include <string>
#include <string_view>

namespace perfscope::test {

/// The value of the first row of this name, or "absent".
inline std::string shownDetail(const DetailsView& view, std::string_view name) {
    for (const DetailSection& section : view.sections()) {
        for (const DetailRow& row : section.rows) {
            if (row.name == name) {
                return row.value;
            }
        }
    }
    return "absent";
}

} // namespace perfscope::test
