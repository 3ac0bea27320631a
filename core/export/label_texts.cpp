#include "core/export/label_texts.h"

#include "core/base/parallel.h"
#include "core/base/text.h"

#include <algorithm>

namespace perfscope {

LabelTexts labelTexts(const CallLabels& labels,
                      const std::function<std::string(const std::string& name)>& encode) {
    constexpr std::size_t kLabelsPerBlock = 1024;
    LabelTexts texts(labels.size());
    parallelBlocks(labels.size(), kLabelsPerBlock, [&](std::size_t begin, std::size_t end) {
        for (std::size_t index = begin; index < end; ++index) {
            const auto label = static_cast<Label>(index);
            texts[label] = encode(labels.name(label));
        }
    });
    return texts;
}

std::string foldedName(const std::string& name) {
    std::string text = escaped(name);
    std::ranges::replace(text, ';', ':');
    return text;
}

void appendFoldedPath(std::string& out, const CallPath& path, const LabelTexts& texts) {
    for (std::uint32_t depth = 0; depth < path.size(); ++depth) {
        out += texts[path.fromRoot(depth)];
        out += ';';
    }
    out.pop_back();
}

} // namespace perfscope
