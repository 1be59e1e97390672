//! What the ELF file of a linked program says of it.

use std::collections::HashSet;
use std::fs::File;
use std::path::Path;

use object::elf::{DT_NEEDED, SHF_ALLOC};
use object::read::elf::{ElfFile64, ProgramHeader, SectionHeader};
use object::{Endianness, Object, ObjectSection, ObjectSymbol, ReadCache, SymbolKind};

/// These name the folder of the build and the lines of the source, and neither the kernel nor the
/// dynamic linker reads them. The build ID is a digest of the whole file, these included.
const FOR_DEBUGGERS: [&str; 5] = [".debug_", ".gnu_debuglink", ".shstrtab", ".strtab", ".symtab"];
const BUILD_ID: &str = ".note.gnu.build-id";

/// Whether two programs or libraries are the same to anything but a debugger.
pub fn differ_only_in_debug_information(one: &[u8], other: &[u8]) -> bool {
    let is_whole = |parts: &Vec<Part>| parts.len() > 2;
    matches!((parts_of(one), parts_of(other)), (Some(one), Some(other)) if one == other && is_whole(&one))
}

/// A name, an address, a size in memory, and bytes.
type Part<'a> = (&'a str, u64, u64, &'a [u8]);

/// Each section that is not known to be for debuggers, and what lies outside all sections.
fn parts_of(bytes: &[u8]) -> Option<Vec<Part<'_>>> {
    let file: ElfFile64 = ElfFile64::parse(bytes).ok()?;
    let (header, endian) = (file.elf_header(), file.endian());
    let mut parts = Vec::new();
    for section in file.sections() {
        let name = section.name().ok()?;
        let is_loaded = section.elf_section_header().sh_flags(endian).contains(SHF_ALLOC);
        let is_for_debuggers = !is_loaded && FOR_DEBUGGERS.iter().any(|it| name.starts_with(it));
        if !is_for_debuggers && name != BUILD_ID {
            parts.push((name, section.address(), section.size(), section.data().ok()?));
        }
    }
    parts.push(("segments", file.entry(), 0, object::bytes_of_slice(file.elf_program_headers())));
    // A packer appends its payload behind the table of sections, or puts it in a segment of its own.
    let table_bytes =
        u64::from(header.e_shnum.get(endian)) * u64::from(header.e_shentsize.get(endian));
    let end = usize::try_from(header.e_shoff.get(endian).checked_add(table_bytes)?).ok()?;
    parts.push(("appended", 0, 0, bytes.get(end..)?));
    for segment in file.elf_program_headers() {
        let start = segment.p_vaddr(endian);
        let span = start..start.saturating_add(segment.p_memsz(endian));
        if !file.sections().any(|section| span.contains(&section.address())) {
            parts.push(("bare segment", start, 0, segment.data(endian, bytes).ok()?));
        }
    }
    Some(parts)
}

/// What a program trades with the shared libraries that it is run with.
#[derive(Clone, Debug, Default)]
pub(crate) struct Dynamic {
    /// The names of those libraries.
    pub libraries: Vec<String>,
    /// The symbols that it takes from them.
    pub imports: HashSet<Vec<u8>>,
    /// A function of its own that they can call, if it has any.
    pub export: Option<String>,
}

impl Dynamic {
    pub fn of(program: &Path) -> Option<Self> {
        let bytes = ReadCache::new(File::open(program).ok()?);
        let file = ElfFile64::<Endianness, _>::parse(&bytes).ok()?;
        let mut dynamic = Self::default();
        for symbol in file.dynamic_symbols() {
            let name = symbol.name_bytes().ok()?;
            // A library's variable is copied into the program, which then seems to define it.
            if symbol.is_undefined() || symbol.kind() == SymbolKind::Data {
                dynamic.imports.insert(name.to_vec());
            } else {
                dynamic.export = Some(String::from_utf8_lossy(name).into_owned());
            }
        }
        let table = file.elf_dynamic_table().ok()?;
        for entry in table.iter().filter(|entry| entry.tag == DT_NEEDED) {
            dynamic.libraries.push(String::from_utf8_lossy(table.string(entry).ok()?).into_owned());
        }
        Some(dynamic)
    }
}
