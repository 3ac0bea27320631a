#include "core/query/engine/key_texts.h"

#include "core/query/calls/stack_functions.h"
#include "core/query/results/ordering.h"

#include <climits>

namespace perfscope {

KeyTexts::KeyTexts(std::span<const RowSource> sources, const std::stop_token& stop)
    : sources_(sources), profiles_{sources.front().profile, sources.back().profile} {
    if (std::ranges::contains(sources.front().by, FieldType::Function, &Field::type)) {
        labels_.emplace(profiles_[0], profiles_[1], stop);
    }
}

void KeyTexts::append(std::size_t key, SourceCode value, std::string& out) const {
    const RowSource& source = sources_[value.source];
    if (source.by[key].type == FieldType::Function) {
        out += labels_->name(labelOf(value));
    } else {
        source.by[key].appendText(source.profile, value.code, out);
    }
}

Column<std::uint32_t> KeyTexts::rank(std::size_t key, std::span<const SourceCode> values,
                                     const std::stop_token& stop) const {
    if (sources_.front().by[key].type == FieldType::Stack) {
        return rankStacks(values, stop);
    }
    return rankTexts(
        values.size(),
        [&](std::uint64_t index, std::string& out) { append(key, values[index], out); }, stop);
}

// The names of a million stacks run to gigabytes, so each frame is written as its name's rank.
Column<std::uint32_t> KeyTexts::rankStacks(std::span<const SourceCode> values,
                                           const std::stop_token& stop) const {
    const std::size_t ownCount = profiles_[0].names->functions.size();
    const std::size_t count =
        ownCount +
        (profiles_[1].trace == profiles_[0].trace ? 0 : profiles_[1].names->functions.size());
    const Column<std::uint32_t> ranks = rankTexts(
        count,
        [&](std::uint64_t index, std::string& out) {
            const Profile& profile = profiles_[index < ownCount ? 0 : 1];
            appendFunctionLabel(out, *profile.trace,
                                profile.names->functions[static_cast<FunctionId>(
                                    index < ownCount ? index : index - ownCount)]);
        },
        stop);
    const std::size_t bytes = blockCount(std::bit_width(count), CHAR_BIT);
    return rankTexts(
        values.size(),
        [&](std::uint64_t index, std::string& out) {
            const Side side = sideOf(values[index].source);
            const std::ptrdiff_t start = std::ssize(out);
            forEachFunctionOf(
                profiles_[indexOf(side)], static_cast<StackId>(values[index].code), false,
                [&](FunctionId function) {
                    std::uint32_t rank =
                        ranks[indexOf(function) + (side == Side::Current ? 0 : ownCount)];
                    for (std::size_t byte = 0; byte < bytes; ++byte, rank >>= CHAR_BIT) {
                        out += static_cast<char>(rank);
                    }
                });
            std::reverse(out.begin() + start, out.end());
        },
        stop);
}

} // namespace perfscope
