// The strings, functions, locations and mappings of a pprof profile, numbered as they are used.
#pragma once

#include "core/query/calls/call_paths.h"

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace perfscope {

/// Stacks as recorded keep their addresses and source lines. Those that a transform rewrites
/// have only functions.
class PprofTables {
public:
    explicit PprofTables(const CallPaths& paths);

    std::int64_t stringId(std::string_view text);
    /// Numbers the stack's locations. No transform may drop it.
    void addStack(const StackCost& cost);
    /// Leaf first, for a stack that was added. Safe from any thread.
    void locationsOf(const StackCost& cost, std::vector<std::uint32_t>& ids) const;

    /// The fields of a Profile message that hold the tables. Nothing may be added afterwards.
    std::string finish();

private:
    struct Line {
        Label label{};
        SourceLine source;
    };

    /// A place is a FrameId, or the number of frames plus a Label.
    template <typename Visit>
    void forEachPlace(const StackCost& cost, Visit visit) const;
    /// Innermost first.
    std::vector<Line> linesOf(FrameId frame) const;
    std::uint32_t addFrame(FrameId frame);
    std::uint32_t addLocation(std::optional<BinaryId> binary, FileOffset offset,
                              std::span<const Line> lines);
    std::uint64_t functionId(const Line& line);
    void writeMappings();

    const CallPaths& paths_;
    const Trace& trace_;
    const Names& names_;
    bool keepsFrames_;
    std::vector<std::uint32_t> locationOfPlace_;
    /// For the frames that have no line: the file of another frame of their function.
    IdVector<Label, std::optional<std::uint32_t>> fileOfLabel_;
    std::uint32_t locationCount_ = 0;
    absl::flat_hash_map<std::string, std::int64_t> strings_;
    absl::flat_hash_map<std::pair<Label, std::int64_t>, std::uint64_t> functions_;
    /// Absent for a binary that no location uses.
    IdVector<BinaryId, std::optional<FileOffset>> highestOffsets_;
    std::string message_;
};

} // namespace perfscope
