// Chooses the symbols of the recorded kernel and its modules, and relocates them to the recording.
#pragma once

#include "core/symbols/binary_symbols.h"
#include "core/symbols/files/file_finder.h"
#include "core/symbols/kernel/kallsyms.h"
#include "core/symbols/lazy.h"

#include <functional>

namespace perfscope {

/// Each list is read at most once, and only if no better one serves. Safe from any thread.
class KernelSymbols {
public:
    /// Gives the binary's ELF files, which are searched for only if it is called.
    using FindFiles = std::function<const BinaryFiles&()>;

    /// `kernel` is empty when the trace maps none.
    KernelSymbols(const FileFinder& finder, Binary kernel);

    BinarySymbols ofKernel(const FindFiles& findFiles) const;
    BinarySymbols ofModule(const RecordedBinary& module, const FindFiles& findFiles) const;

    /// The copy of /proc/kcore that lies with the trace, or null.
    const std::shared_ptr<ElfFile>& memory() const;

private:
    /// A list that belongs to the recorded kernel, or the reason why this one does not.
    struct List {
        std::shared_ptr<const Kallsyms> symbols;
        /// What to add to a recorded address to get the list's.
        std::uint64_t shift = 0;
        SymbolStatus status = SymbolStatus::Missing;
        std::string explanation;

        BinarySymbols ofKernel() const;
    };

    List parse(std::string_view text, const std::string& name, SymbolStatus status) const;
    const List& supplied() const;
    const List& saved() const;
    const List& cached() const;
    const List& running() const;

    const FileFinder& finder_;
    Binary kernel_;
    Lazy<List> supplied_;
    Lazy<List> cached_;
    Lazy<List> running_;
    Lazy<List> saved_;
    Lazy<std::shared_ptr<ElfFile>> memory_;
};

/// Where the recorded addresses of a kernel lie in its vmlinux.
Layout vmlinuxLayout(const Binary& kernel, ElfFile& vmlinux);

} // namespace perfscope
