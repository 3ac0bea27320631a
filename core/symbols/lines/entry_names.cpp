#include "core/symbols/lines/entry_names.h"

#include "core/symbols/demangle.h"

#include <dwarf.h>

#include <optional>

namespace perfscope {
namespace {

bool followReference(Dwarf_Die& entry, unsigned reference) {
    Dwarf_Attribute attribute;
    Dwarf_Die target;
    if (dwarf_formref_die(dwarf_attr(&entry, reference, &attribute), &target) == nullptr) {
        return false;
    }
    entry = target;
    return true;
}

/// In C, a linker name is an alias such as __GI_memcpy, which is no better than the plain name.
std::optional<std::string> demangledLinkerName(Dwarf_Die& entry) {
    for (const unsigned attribute : {DW_AT_linkage_name, DW_AT_MIPS_linkage_name}) {
        if (const char* linkerName = dwarfText(entry, attribute)) {
            std::string demangled = demangle(linkerName);
            if (demangled != linkerName || dwarfText(entry, DW_AT_name) == nullptr) {
                return demangled;
            }
        }
    }
    return std::nullopt;
}

/// "outer::inner::" for the namespaces, classes and functions around a declaration.
std::string scopePrefix(Dwarf_Die declaration) {
    const char* own = dwarfText(declaration, DW_AT_name);
    const bool isCall = own != nullptr && std::string_view(own).starts_with("operator()");
    const char* unnamedType = isCall ? "{lambda}::" : "{unnamed type}::";
    std::string prefix;
    Dwarf_Die scope;
    if (dwarf_diecu(&declaration, &scope, nullptr, nullptr) == nullptr) {
        return prefix;
    }
    // Entries lie in the file in tree order, so the last child before it is the one around it.
    for (Dwarf_Die child; dwarf_child(&scope, &child) == 0;) {
        for (Dwarf_Die next;
             dwarf_siblingof(&child, &next) == 0 && next.addr <= declaration.addr;) {
            child = next;
        }
        if (child.addr >= declaration.addr) {
            break;
        }
        scope = child;
        const int tag = dwarf_tag(&scope);
        if (const auto whole =
                tag == DW_TAG_subprogram ? demangledLinkerName(scope) : std::nullopt) {
            prefix = *whole + "::";
        } else if (const char* name = dwarfText(scope, DW_AT_name)) {
            prefix.append(name).append("::");
        } else if (tag == DW_TAG_namespace || isDwarfTypeScope(tag)) {
            prefix += tag == DW_TAG_namespace ? "(anonymous namespace)::" : unnamedType;
        }
    }
    return prefix;
}

bool languageHasScopes(Dwarf_Die& entry) {
    Dwarf_Die unit;
    const int language = dwarf_srclang(dwarf_diecu(&entry, &unit, nullptr, nullptr));
    return language != DW_LANG_C89 && language != DW_LANG_C99 && language != DW_LANG_C11 &&
           language != DW_LANG_Go;
}

} // namespace

const char* dwarfText(Dwarf_Die& entry, unsigned attribute) {
    Dwarf_Attribute value;
    return dwarf_formstring(dwarf_attr_integrate(&entry, attribute, &value));
}

bool isDwarfTypeScope(int tag) {
    return tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
}

Dwarf_Die dwarfDeclarationOf(Dwarf_Die entry) {
    for (int step = 0; step < kDeepestDwarfEntry; ++step) {
        if (!followReference(entry, DW_AT_abstract_origin) &&
            !followReference(entry, DW_AT_specification)) {
            break;
        }
    }
    return entry;
}

std::string dwarfFunctionName(Dwarf_Die& entry) {
    if (std::optional<std::string> whole = demangledLinkerName(entry)) {
        return std::move(*whole);
    }
    const char* name = dwarfText(entry, DW_AT_name);
    return (languageHasScopes(entry) ? scopePrefix(dwarfDeclarationOf(entry)) : "") +
           (name == nullptr ? "[unnamed]" : name);
}

} // namespace perfscope
