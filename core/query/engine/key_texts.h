// Makes the text keys of a query comparable across its sources, which number them differently.
#pragma once

#include "core/query/calls/call_labels.h"
#include "core/query/engine/query.h"

namespace perfscope {

/// A key's code, and the source that it is from.
struct SourceCode {
    std::uint64_t code = 0;
    std::size_t source = 0;
};

class KeyTexts {
public:
    /// The sources are of one profile or two, and outlive this.
    KeyTexts(std::span<const RowSource> sources, const std::stop_token& stop);

    void append(std::size_t key, SourceCode value, std::string& out) const;
    /// Equal texts get equal ranks. Stacks go frame by frame, from the root.
    Column<std::uint32_t> rank(std::size_t key, std::span<const SourceCode> values,
                               const std::stop_token& stop) const;

    /// For a key of FieldType::Function: the identity that trees and flame graphs give it.
    Label labelOf(SourceCode value) const {
        return labels_->labelOf(sideOf(value.source), static_cast<FunctionId>(value.code));
    }
    const CallLabels& labels() const { return *labels_; }

private:
    Side sideOf(std::size_t source) const {
        return sources_[source].profile.trace == sources_.front().profile.trace ? Side::Current
                                                                                : Side::Baseline;
    }
    Column<std::uint32_t> rankStacks(std::span<const SourceCode> values,
                                     const std::stop_token& stop) const;

    std::span<const RowSource> sources_;
    std::array<Profile, 2> profiles_;
    std::optional<CallLabels> labels_;
};

} // namespace perfscope
