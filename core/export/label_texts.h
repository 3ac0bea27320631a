// The name of every label, escaped once for a format instead of once for each use.
#pragma once

#include "core/query/calls/call_paths.h"

#include <functional>
#include <string>

namespace perfscope {

using LabelTexts = IdVector<Label, std::string>;

/// `encode` turns a label's name into its text. It is called from several threads.
LabelTexts labelTexts(const CallLabels& labels,
                      const std::function<std::string(const std::string& name)>& encode);

/// A name on one line and without the `;` that parts the frames of a folded stack.
std::string foldedName(const std::string& name);

/// Root first, with `;` between.
void appendFoldedPath(std::string& out, const CallPath& path, const LabelTexts& texts);

} // namespace perfscope
