#include "core/symbols/elf/elf_file.h"

#include "core/perfdata/features.h"
#include "core/symbols/files/archives.h"

#include <elfutils/version.h>

#include <algorithm>

namespace perfscope {
namespace {

constexpr std::uint64_t roundUp(std::uint64_t value, std::uint64_t alignment) {
    return alignment == 0 ? value : (value + alignment - 1) / alignment * alignment;
}

} // namespace

BuildId buildIdInNotes(Bytes notes, ByteOrder order) {
    constexpr std::uint64_t kNoteAlignment = 4;
    try {
        for (ByteCursor cursor(notes, order); cursor.remaining() != 0;) {
            const std::uint32_t ownerSize = cursor.u32();
            const std::uint32_t size = cursor.u32();
            const std::uint32_t type = cursor.u32();
            const Bytes owner = cursor.take(roundUp(ownerSize, kNoteAlignment));
            if (type == NT_GNU_BUILD_ID && textBeforeNul(owner) == "GNU") {
                return buildIdOf(cursor.take(size));
            }
            cursor.skip(roundUp(size, kNoteAlignment));
        }
    } catch (const Truncated&) {
        return {};
    }
    return {};
}

bool isSameBuild(const BuildId& recorded, const BuildId& actual) {
    constexpr std::size_t kRecordedDigits = 40;
    const auto padded = [](BuildId id) {
        id.resize(kRecordedDigits, '0');
        return id;
    };
    return !actual.empty() && padded(recorded) == padded(actual);
}

std::shared_ptr<ElfFile> ElfFile::from(std::shared_ptr<FileBytes> file) {
    [[maybe_unused]] static const unsigned initialised = elf_version(EV_CURRENT);
    if (!file || !asText(file->bytes()).starts_with(ELFMAG)) {
        return nullptr;
    }
    Elf* elf = elf_memory(reinterpret_cast<char*>(file->bytes().data()), file->bytes().size());
    GElf_Ehdr header{};
    if (gelf_getehdr(elf, &header) == nullptr) {
        elf_end(elf);
        return nullptr;
    }
    return std::make_shared<ElfFile>(std::move(file), elf, header);
}

ElfFile::ElfFile(std::shared_ptr<FileBytes> file, Elf* elf, const GElf_Ehdr& header)
    : file_(std::move(file)), elf_(elf, &elf_end), header_(header) {
    readSections();
    readSegments();
    if (header_.e_type == ET_REL) {
        layOutModule();
    } else if (layout_.segments.empty()) {
        // The files that older versions of `perf inject --jit` write have sections only.
        if (const ElfSection* text = section(".text")) {
            const GElf_Shdr& code = text->header;
            layout_.segments.push_back(
                {code.sh_offset, code.sh_addr, code.sh_size, code.sh_size, true});
        }
    }
}

void ElfFile::readSections() {
    std::size_t namesIndex = 0;
    elf_getshdrstrndx(handle(), &namesIndex);
    sections_.emplace_back();
    for (Elf_Scn* scn = nullptr; (scn = elf_nextscn(handle(), scn)) != nullptr;) {
        ElfSection& added = sections_.emplace_back(ElfSection{.handle = scn});
        gelf_getshdr(scn, &added.header);
        if (const char* name = elf_strptr(handle(), namesIndex, added.header.sh_name)) {
            added.name = name;
        }
        if (added.header.sh_type == SHT_NOTE && buildId_.empty()) {
            buildId_ = buildIdInNotes(contents(&added), byteOrder());
        }
    }
}

void ElfFile::readSegments() {
    GElf_Phdr segment{};
    for (int index = 0; gelf_getphdr(handle(), index, &segment) != nullptr; ++index) {
        if (segment.p_type == PT_LOAD) {
            layout_.segments.push_back({segment.p_offset, segment.p_vaddr, segment.p_filesz,
                                        segment.p_memsz, (segment.p_flags & PF_X) != 0});
        } else if (segment.p_type == PT_NOTE && buildId_.empty()) {
            buildId_ = buildIdInNotes(slice(segment.p_offset, segment.p_filesz), byteOrder());
        }
    }
}

/// Gives a kernel module's code sections the addresses that they have from the module's start: the
/// kernel lays them out in order. It resizes stub sections, so those after one stay unplaced.
void ElfFile::layOutModule() {
    Address next = 0;
    bool isPlaceKnown = true;
    for (ElfSection& part : sections_) {
        GElf_Shdr& header = part.header;
        const bool isCode =
            (header.sh_flags & SHF_EXECINSTR) != 0 && !part.name.starts_with(".init");
        isPlaceKnown &= !isCode || (part.name != ".plt" && part.name != ".stubs");
        if (!isCode || !isPlaceKnown) {
            header.sh_flags &= ~GElf_Xword{SHF_ALLOC};
            continue;
        }
        header.sh_addr = roundUp(next, header.sh_addralign);
        next = header.sh_addr + header.sh_size;
        layout_.segments.push_back(
            {header.sh_offset, header.sh_addr, header.sh_size, header.sh_size, true});
    }
}

ByteOrder ElfFile::byteOrder() const {
    return header_.e_ident[EI_DATA] == ELFDATA2MSB ? ByteOrder::big : ByteOrder::little;
}

const ElfSection* ElfFile::section(std::string_view name) const {
    const auto found = std::ranges::find(sections_, name, &ElfSection::name);
    return found == sections_.end() || found->header.sh_type == SHT_NOBITS ? nullptr : &*found;
}

Bytes ElfFile::slice(FileOffset offset, std::uint64_t size) const {
    const Bytes all = file_->bytes();
    return offset > all.size() ? Bytes() : all.subspan(offset, std::min(size, all.size() - offset));
}

Bytes ElfFile::contents(const ElfSection* section) const {
    return section == nullptr ? Bytes() : slice(section->header.sh_offset, section->header.sh_size);
}

Bytes ElfFile::bytesAt(Address address, std::uint64_t size) const {
    for (const Segment& segment : layout_.segments) {
        if (const std::uint64_t into = address - segment.address; into < segment.fileSize) {
            return slice(segment.offset + into, std::min(size, segment.fileSize - into));
        }
    }
    return {};
}

bool ElfFile::hasCode() const {
    return std::ranges::none_of(sections_, [](const ElfSection& part) {
        return part.name == ".text" && part.header.sh_type == SHT_NOBITS;
    });
}

bool ElfFile::hasDwarf() const {
    return section(".debug_info") != nullptr || section(".zdebug_info") != nullptr;
}

Bytes ElfFile::unpacked(std::string_view name) {
    const ElfSection* found = section(name);
    if (found == nullptr || (found->header.sh_flags & SHF_COMPRESSED) == 0) {
        return contents(found);
    }
    const auto held = lock();
    unpackZstdSections();
    elf_compress(found->handle, 0, 0);
    const Elf_Data* data = elf_getdata(found->handle, nullptr);
    return data == nullptr ? Bytes()
                           : Bytes(static_cast<const std::byte*>(data->d_buf), data->d_size);
}

void ElfFile::unpackZstdSections() {
    // Later versions unpack them, and find no lines in sections that were unpacked here.
    if (_ELFUTILS_PREREQ(0, 189)) {
        return;
    }
    constexpr GElf_Word kZstdCompression = 2;
    for (const ElfSection& part : sections_) {
        GElf_Chdr compression{};
        if (gelf_getchdr(part.handle, &compression) == nullptr ||
            compression.ch_type != kZstdCompression) {
            continue;
        }
        const std::size_t headerSize = gelf_fsize(handle(), ELF_T_CHDR, 1, EV_CURRENT);
        const auto plain = decompress(contents(&part).subspan(headerSize), part.name);
        Elf_Data* data = elf_getdata(part.handle, nullptr);
        if (!plain || data == nullptr) {
            continue;
        }
        GElf_Shdr header = part.header;
        header.sh_flags &= ~GElf_Xword{SHF_COMPRESSED};
        gelf_update_shdr(part.handle, &header);
        data->d_buf = plain->bytes().data();
        data->d_size = plain->bytes().size();
        data->d_type = ELF_T_BYTE;
        unpacked_.push_back(plain);
    }
}

} // namespace perfscope
