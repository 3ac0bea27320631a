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
    /// Other formats leave a baseline out.
    bool compares = false;
    /// Throws Error or Cancelled. The caller commits the file.
    ExportResult (*write)(const Scope&, OutputFile&, const std::stop_token&) = nullptr;
    /// It has a lane for each thread, with its spans.
    bool readsSpans = false;
};

std::span<const ExportFormat> exportFormats();
/// Throws UsageError.
const ExportFormat& exportFormatNamed(std::string_view name);

ExportResult writeFolded(const Scope& source, OutputFile& out, const std::stop_token& stop);
ExportResult writePprof(const Scope& source, OutputFile& out, const std::stop_token& stop);
ExportResult writeTraceJson(const Scope& source, OutputFile& out, const std::stop_token& stop);
ExportResult writeFlameSvg(const Scope& source, OutputFile& out, const std::stop_token& stop);

} // namespace perfscope
