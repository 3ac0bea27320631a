// The example traces that come with perfscope.
#pragma once

#include "core/symbols/symbol_options.h"

#include <QString>

#include <filesystem>
#include <string>
#include <vector>

namespace perfscope {

/// A folder with perf.data, about.txt, and optionally symfs/ and kallsyms. The lines of about.txt
/// are the title, a sentence, and the tab to show.
struct Demo {
    QString title;
    QString description;
    std::string view;
    std::filesystem::path trace;
    SymbolOptions symbols;
};

std::vector<Demo> demosIn(const std::filesystem::path& folder);
/// Those beside the running program, installed or in its build tree.
std::vector<Demo> bundledDemos();

} // namespace perfscope
