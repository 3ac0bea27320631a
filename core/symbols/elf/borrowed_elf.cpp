#include "core/symbols/elf/borrowed_elf.h"

#include <string>

namespace perfscope {
namespace {

template <typename Header>
void appendInFileOrder(std::vector<char>& image, Header header, Elf_Type type, unsigned encoding) {
    Elf_Data data{
        .d_buf = &header, .d_type = type, .d_version = EV_CURRENT, .d_size = sizeof(header)};
    elf64_xlatetof(&data, &data, encoding);
    const auto* bytes = reinterpret_cast<const char*>(&header);
    image.insert(image.end(), bytes, bytes + sizeof(header));
}

} // namespace

// The image holds headers and names. Each section's data is then pointed at the borrowed bytes.
BorrowedElf::BorrowedElf(unsigned elfMachine, ByteOrder order, std::span<const Section> sections) {
    elf_version(EV_CURRENT);
    const unsigned char encoding = order == ByteOrder::big ? ELFDATA2MSB : ELFDATA2LSB;
    const auto count = static_cast<Elf64_Half>(sections.size() + 2);
    appendInFileOrder(image_,
                      Elf64_Ehdr{.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64,
                                             encoding, EV_CURRENT},
                                 .e_type = ET_DYN,
                                 .e_machine = static_cast<Elf64_Half>(elfMachine),
                                 .e_version = EV_CURRENT,
                                 .e_shoff = sizeof(Elf64_Ehdr),
                                 .e_ehsize = sizeof(Elf64_Ehdr),
                                 .e_shentsize = sizeof(Elf64_Shdr),
                                 .e_shnum = count,
                                 .e_shstrndx = static_cast<Elf64_Half>(count - 1)},
                      ELF_T_EHDR, encoding);
    appendInFileOrder(image_, Elf64_Shdr{}, ELF_T_SHDR, encoding);
    std::string names(1, '\0');
    for (const Section& section : sections) {
        appendInFileOrder(image_,
                          Elf64_Shdr{.sh_name = static_cast<Elf64_Word>(names.size()),
                                     .sh_type = SHT_PROGBITS,
                                     .sh_addr = kAddress,
                                     .sh_size = 1},
                          ELF_T_SHDR, encoding);
        names.append(section.name).push_back('\0');
    }
    appendInFileOrder(image_,
                      Elf64_Shdr{.sh_type = SHT_STRTAB,
                                 .sh_offset = image_.size() + sizeof(Elf64_Shdr),
                                 .sh_size = names.size()},
                      ELF_T_SHDR, encoding);
    image_.append_range(names);

    elf_.reset(elf_memory(image_.data(), image_.size()));
    for (std::size_t index = 0; index < sections.size(); ++index) {
        Elf_Scn* section = elf_getscn(handle(), index + 1);
        for (Elf_Data* data : {elf_getdata(section, nullptr), elf_rawdata(section, nullptr)}) {
            data->d_buf = const_cast<std::byte*>(sections[index].bytes.data());
            data->d_size = sections[index].bytes.size();
        }
    }
}

} // namespace perfscope
