//! An object file as a graph of functions and constants.

use std::ops::Range;

use object::elf::{SHF_EXECINSTR, SHF_MERGE, SHF_STRINGS, SHF_WRITE, SectionFlags};
use object::read::elf::{ElfFile64, ElfSection64, SectionHeader};
use object::{Object, ObjectSection, ObjectSymbol, Relocation, RelocationFlags, RelocationTarget};
use object::{SymbolKind, SymbolSection};

use crate::linkable::Linkable;

type Failure = Box<dyn std::error::Error>;

/// The loader runs what sections of these names point to, before and after `main`.
const RUN_BY_LOADER: [&str; 5] = [".preinit_array", ".init", ".fini", ".ctors", ".dtors"];
/// The linker, or the few static parts of the C library, define these alike for every program.
const DEFINED_FOR_ALL: [&str; 9] = [
    "",
    "_GLOBAL_OFFSET_TABLE_",
    "__dso_handle",
    "atexit",
    "fstat64",
    "fstatat64",
    "lstat64",
    "pthread_atfork",
    "stat64",
];
/// A panic's `Location` is a pointer to a file name, its length, and then a line and a column.
const LOCATION_BYTES: usize = 24;
const LINE_AND_COLUMN: Range<usize> = 16..24;

#[derive(Clone, Default)]
pub(super) struct Program {
    /// A part for each section, by its index.
    pub parts: Vec<Part>,
    /// Where running begins: a part, and an offset in it.
    pub roots: Vec<(usize, u64)>,
}

/// One function, constant or static.
#[derive(Clone, Default)]
pub(super) struct Part {
    pub kind: Kind,
    pub alignment: u64,
    pub size: u64,
    /// Empty for a part that starts out as zeros.
    pub bytes: Vec<u8>,
    /// In the order of their offsets.
    pub references: Vec<Reference>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Kind {
    Code,
    #[default]
    Constant,
    Variable,
}

/// A place in a part that the linker fills with an address.
#[derive(Clone)]
pub(super) struct Reference {
    pub offset: u64,
    /// The ELF relocation type, which says how the address is written.
    pub encoding: u32,
    pub target: Target,
    /// Added to the target's address.
    pub addend: i64,
}

#[derive(Clone, PartialEq)]
pub(super) enum Target {
    Part(usize),
    /// A string or number from a pool that all of a crate's functions share. Only this entry
    /// counts, and not its place among the others.
    Pooled(Vec<u8>),
    /// A symbol that is defined elsewhere.
    External(Vec<u8>),
}

impl Program {
    /// Fails if the object refers to code or data that is neither in it nor in a shared library, such
    /// as a section that the linker gathers. A change there could not be seen.
    pub fn read(linkable: &Linkable) -> Result<Self, String> {
        let parse = || Self::parse(&std::fs::read(&linkable.object)?);
        let program = parse().map_err(|cause| format!("an object file cannot be read: {cause}"))?;
        for reference in program.parts.iter().flat_map(|part| &part.references) {
            if let Target::External(name) = &reference.target
                && !linkable.dynamic.imports.contains(name)
                && !DEFINED_FOR_ALL.iter().any(|known| known.as_bytes() == name)
            {
                let name = String::from_utf8_lossy(name);
                return Err(format!("{name} is defined by the linker or by another file"));
            }
        }
        Ok(program)
    }

    fn parse(bytes: &[u8]) -> Result<Self, Failure> {
        let file: ElfFile64 = ElfFile64::parse(bytes)?;
        let main = file.symbol_by_name("main").ok_or("it has no main")?;
        let main = (main.section_index().ok_or("it has no main")?.0, main.address());
        // Section 0 is empty by definition, and is not listed.
        let mut program = Self { parts: vec![Part::default()], roots: vec![main] };
        for section in file.sections() {
            if RUN_BY_LOADER
                .iter()
                .any(|start| section.name().is_ok_and(|it| it.starts_with(start)))
            {
                program.roots.push((section.index().0, 0));
            }
            program.parts.push(read_part(&file, &section)?);
        }
        program.forget_line_numbers();
        Ok(program)
    }

    /// The bytes that a reference points to, if they are the whole of a constant.
    pub fn constant<'a>(&'a self, reference: &'a Reference) -> Option<&'a [u8]> {
        let bytes = match &reference.target {
            Target::Part(part) => &self.parts[*part].bytes,
            Target::Pooled(bytes) => bytes,
            Target::External(_) => return None,
        };
        (reference.addend == 0).then(|| bytes.strip_suffix(&[0]).unwrap_or(bytes))
    }

    /// A new line in a file renumbers the panics of every function below it. Those numbers are
    /// read only to word a panic's message, so they cannot change what a solver does.
    pub fn forget_line_numbers(&mut self) {
        for number in 0..self.parts.len() {
            let part = &self.parts[number];
            let [file] = &part.references[..] else { continue };
            let is_location = part.kind == Kind::Constant
                && part.bytes.len() == LOCATION_BYTES
                && file.offset == 0
                && self.constant(file).is_some_and(|name| name.ends_with(b".rs"));
            if is_location {
                self.parts[number].bytes[LINE_AND_COLUMN].fill(0);
            }
        }
    }
}

fn has_flag(section: &ElfSection64, file: &ElfFile64, flag: SectionFlags) -> bool {
    section.elf_section_header().sh_flags(file.endian()).contains(flag)
}

fn read_part(file: &ElfFile64, section: &ElfSection64) -> Result<Part, Failure> {
    // A constant that holds addresses is writable only until the loader has filled them in.
    let is_constant =
        !has_flag(section, file, SHF_WRITE) || section.name()?.starts_with(".data.rel.ro");
    let kind = if has_flag(section, file, SHF_EXECINSTR) {
        Kind::Code
    } else if is_constant {
        Kind::Constant
    } else {
        Kind::Variable
    };
    let mut references = Vec::new();
    for (offset, relocation) in section.relocations() {
        references.push(read_reference(file, offset, &relocation)?);
    }
    references.sort_by_key(|reference| reference.offset);
    let bytes = section.data()?.to_vec();
    Ok(Part { kind, alignment: section.align(), size: section.size(), bytes, references })
}

fn read_reference(
    file: &ElfFile64,
    offset: u64,
    relocation: &Relocation,
) -> Result<Reference, Failure> {
    let RelocationFlags::Elf { r_type } = relocation.flags() else {
        return Err("a relocation is not one of ELF".into());
    };
    let reference = |target, addend| Reference { offset, encoding: r_type.0, target, addend };
    let RelocationTarget::Symbol(symbol) = relocation.target() else {
        return Ok(reference(Target::External(Vec::new()), relocation.addend()));
    };
    let symbol = file.symbol_by_index(symbol)?;
    let addend = symbol.address() as i64 + relocation.addend();
    let SymbolSection::Section(index) = symbol.section() else {
        return Ok(reference(Target::External(symbol.name_bytes()?.to_vec()), addend));
    };
    let section = file.section_by_index(index)?;
    if !has_flag(&section, file, SHF_MERGE) {
        return Ok(reference(Target::Part(index.0), addend));
    }
    // This is how a linker finds the entry, and it may drop all others.
    let place = if symbol.kind() == SymbolKind::Section { addend } else { symbol.address() as i64 };
    let entry = pool_entry(file, &section, usize::try_from(place)?)?;
    let bytes = section.data()?.get(entry.clone()).ok_or("a reference leads out of its pool")?;
    Ok(reference(Target::Pooled(bytes.to_vec()), addend - entry.start as i64))
}

/// The entry of a pool that holds the byte at `place`.
fn pool_entry(
    file: &ElfFile64,
    pool: &ElfSection64,
    place: usize,
) -> Result<Range<usize>, Failure> {
    let width = pool.elf_section_header().sh_entsize(file.endian()).max(1) as usize;
    let start = place - place % width;
    if !has_flag(pool, file, SHF_STRINGS) {
        return Ok(start..start + width);
    }
    let mut characters = pool.data()?.get(start..).unwrap_or_default().chunks(width);
    let length = characters.position(|character| character.iter().all(|&byte| byte == 0));
    Ok(start..start + (length.ok_or("a string has no end")? + 1) * width)
}
