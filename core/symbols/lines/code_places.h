// What debug information says of code: its source lines, and the functions inlined there.
#pragma once

#include "core/store/names.h"

#include <absl/container/flat_hash_map.h>

#include <stop_token>

namespace perfscope {

class BinaryImage;

/// Numbers distinct texts in the order of their first appearance.
class NumberedTexts {
public:
    std::uint32_t add(std::string_view text);
    /// Adds all texts of another pool, and returns their numbers in this one.
    std::vector<std::uint32_t> addAll(const NumberedTexts& other);
    const std::vector<std::string>& texts() const { return texts_; }

private:
    std::vector<std::string> texts_;
    absl::flat_hash_map<std::string, std::uint32_t> numbers_;
};

struct InlinedCall {
    /// Indexes CodePlaces::functions.
    std::uint32_t function = 0;
    /// The call, in the next function outwards.
    SourceLine callSite;
};

struct CodePlace {
    /// In the innermost function. Files index CodePlaces::files.
    SourceLine line;
    /// Outermost first.
    std::vector<InlinedCall> inlined;
};

struct CodePlaces {
    /// One for each offset that was asked about.
    std::vector<CodePlace> places;
    NumberedTexts files;
    NumberedTexts functions;
    /// Why debug information that exists cannot be used.
    std::string problem;
    /// The units that lack their inlined functions, since their .dwo file was not found.
    std::size_t missingSplitCount = 0;
};

/// Reads only the compilation units that hold the offsets, in parallel. Throws Cancelled.
CodePlaces readCodePlaces(const BinaryImage& image, std::span<const FileOffset> offsets,
                          const std::stop_token& stop);

} // namespace perfscope
