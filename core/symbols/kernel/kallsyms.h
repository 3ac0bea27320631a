// Parses the kernel's symbol list, as /proc/kallsyms and System.map spell it.
#pragma once

#include "core/symbols/symbol_table.h"

#include <functional>
#include <map>

namespace perfscope {

struct KernelModuleSymbols {
    SymbolTable table;
    /// The address of its first function.
    std::optional<Address> firstCode;
};

struct Kallsyms {
    SymbolTable kernel;
    /// By name, without brackets.
    std::map<std::string, KernelModuleSymbols, std::less<>> modules;
    /// Symbols at address 0, as the kernel lists them for a user who may not see addresses.
    bool hasHiddenAddresses = false;

    bool empty() const { return kernel.empty() && modules.empty(); }
};

/// Lines that are not "ADDRESS TYPE NAME [MODULE]" are skipped.
Kallsyms parseKallsyms(std::string_view text);

} // namespace perfscope
