// Writes a file whole or not at all, and never over a trace.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace perfscope {

/// Bytes go to a temporary file beside the target, which `commit` renames. A target of "-" is
/// standard output. Throws Error, also when the target is a perf trace or the file `input`.
class OutputFile {
public:
    OutputFile(const std::filesystem::path& target, const std::filesystem::path& input);
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;
    ~OutputFile();

    void write(std::string_view bytes);
    void commit();

private:
    [[noreturn]] void fail() const;

    std::filesystem::path target_;
    std::string temporary_;
    int descriptor_ = -1;
};

} // namespace perfscope
