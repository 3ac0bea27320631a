// An ELF file of any class, byte order and architecture.
#pragma once

#include "core/perfdata/host_facts.h"
#include "core/symbols/files/file_bytes.h"
#include "core/symbols/layout.h"

#include <gelf.h>

#include <mutex>

namespace perfscope {

struct ElfSection {
    std::string name;
    GElf_Shdr header{};
    Elf_Scn* handle = nullptr;

    bool holds(Address address) const { return address - header.sh_addr < header.sh_size; }
};

/// The GNU build id among ELF notes, or an empty one.
BuildId buildIdInNotes(Bytes notes, ByteOrder order);

/// Whether a file's id is the recorded one, which perf cuts or pads with zeros to 20 bytes.
bool isSameBuild(const BuildId& recorded, const BuildId& actual);

/// The const members are safe from any thread. libelf is not: hold `lock` to use a handle.
class ElfFile {
public:
    /// Null when `file` is null or holds no ELF.
    static std::shared_ptr<ElfFile> from(std::shared_ptr<FileBytes> file);

    ElfFile(std::shared_ptr<FileBytes> file, Elf* elf, const GElf_Ehdr& header);

    const FileBytes& file() const { return *file_; }
    const GElf_Ehdr& header() const { return header_; }
    ByteOrder byteOrder() const;
    const BuildId& buildId() const { return buildId_; }
    const Layout& layout() const { return layout_; }
    /// By section number.
    const std::vector<ElfSection>& sections() const { return sections_; }
    /// Null when there is none, or when it was emptied as in a separate debug file.
    const ElfSection* section(std::string_view name) const;
    /// As stored, so perhaps compressed. Empty for null.
    Bytes contents(const ElfSection* section) const;
    /// As many of the `size` bytes that are loaded at `address` as the file holds.
    Bytes bytesAt(Address address, std::uint64_t size) const;

    bool hasCode() const;
    bool hasSymbolTable() const { return section(".symtab") != nullptr; }
    bool hasDwarf() const;

    std::unique_lock<std::mutex> lock() { return std::unique_lock(mutex_); }
    Elf* handle() { return elf_.get(); }
    /// Unpacks the zstd sections, which libelf does not know before version 0.189.
    void unpackZstdSections();
    /// The contents of a section, decompressed; empty when there is none. It takes the lock itself.
    Bytes unpacked(std::string_view name);

private:
    void readSections();
    void readSegments();
    void layOutModule();
    Bytes slice(FileOffset offset, std::uint64_t size) const;

    std::shared_ptr<FileBytes> file_;
    std::vector<std::shared_ptr<FileBytes>> unpacked_;
    std::unique_ptr<Elf, decltype(&elf_end)> elf_;
    GElf_Ehdr header_;
    BuildId buildId_;
    Layout layout_;
    std::vector<ElfSection> sections_;
    std::mutex mutex_;
};

} // namespace perfscope
