// Writes a selection in the formats of other tools.
#pragma once

#include "core/base/output_file.h"
#include "core/query/calls/comparison.h"

#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>

namespace perfscope {

/// A baseline, in the terms of its own profile.
struct ExportBaseline {
    Profile profile;
    Selection selection;
    std::string label;
    CompareBy compareBy = CompareBy::Share;
};

struct ExportSource {
    Profile profile;
    Selection selection;
    StackShape shape;
    /// Only for a format that `compares`.
    std::optional<ExportBaseline> baseline;
};

struct ExportResult {
    /// The file is valid, but the selection put nothing in it.
    bool isEmpty = false;
    /// A sentence on what the file leaves out; may be empty.
    std::string remark;
};

struct ExportFormat {
    /// As --to takes it.
    std::string_view name;
    std::string_view title;
    std::string_view extension;
    bool compares = false;
    /// Throws Error or Cancelled. The caller commits the file.
    ExportResult (*write)(const ExportSource&, OutputFile&, const std::stop_token&) = nullptr;
};

std::span<const ExportFormat> exportFormats();
/// Throws UsageError.
const ExportFormat& exportFormatNamed(std::string_view name);

ExportResult writeFolded(const ExportSource& source, OutputFile& out, const std::stop_token& stop);
ExportResult writePprof(const ExportSource& source, OutputFile& out, const std::stop_token& stop);
ExportResult writeTraceJson(const ExportSource& source, OutputFile& out,
                            const std::stop_token& stop);
ExportResult writeFlameSvg(const ExportSource& source, OutputFile& out,
                           const std::stop_token& stop);

} // namespace perfscope
