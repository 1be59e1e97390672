//! Finding the functions that fork or exec in x86-64 code that has no symbols.
//!
//! A program's unwind tables say where each function begins, even when it is stripped. The C library's
//! wrapper of a system call loads the call's number within its first few instructions.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use addr2line::gimli::{BaseAddresses, CieOrFde, EhFrame, LittleEndian, UnwindSection};
use object::{Architecture, Object, ObjectSection};

/// The numbers of `clone`, `fork`, `vfork` and `clone3`, and of `execve` and `execveat`.
const CALLS: [(&[u32], Call); 2] = [(&[56, 57, 58, 435], Call::Fork), (&[59, 322], Call::Exec)];
const LONGEST_OPENING: usize = 96;
/// The `syscall` instruction follows the loading of its number within this many bytes.
const NEAR: usize = 32;
const MOVE_TO_EAX: u8 = 0xb8;
const CALL: u8 = 0xe8;
const JUMP: u8 = 0xe9;
const SYSCALL: [u8; 2] = [0x0f, 0x05];

/// What a system call does to a process.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Call {
    Fork,
    Exec,
}

/// The address of each function of `program` that makes such a call before it does any work.
pub(super) fn wrappers_in(program: &Path) -> BTreeMap<u64, Call> {
    let bytes = fs::read(program).unwrap_or_default();
    let functions = functions_in(&bytes).unwrap_or_default();
    let mut wrappers = BTreeMap::new();
    for function in &functions {
        wrappers.extend(function.system_call().map(|call| (function.address, call)));
    }
    // Without symbols, Callgrind does not see that a jump enters a function, as `execv` enters `execve`.
    for function in &functions {
        let call = function.jump_targets().find_map(|target| wrappers.get(&target).copied());
        wrappers.extend(call.map(|call| (function.address, call)));
    }
    wrappers
}

struct Function<'a> {
    address: u64,
    length: usize,
    /// The code from there to the end of its section. The table of `clone` ends before its `syscall`.
    code: &'a [u8],
}

fn functions_in(program: &[u8]) -> Option<Vec<Function<'_>>> {
    let file =
        object::File::parse(program).ok().filter(|it| it.architecture() == Architecture::X86_64)?;
    let (text, tables) = (file.section_by_name(".text")?, file.section_by_name(".eh_frame")?);
    let bases = BaseAddresses::default().set_eh_frame(tables.address()).set_text(text.address());
    let (code, tables) = (text.data().ok()?, EhFrame::new(tables.data().ok()?, LittleEndian));
    let (mut entries, mut functions) = (tables.entries(&bases), Vec::new());
    while let Ok(Some(entry)) = entries.next() {
        if let CieOrFde::Fde(partial) = entry
            && let Ok(table) = partial.parse(EhFrame::cie_from_offset)
            && let Some(offset) = table.initial_address().checked_sub(text.address())
            && let Some(code) = code.get(offset as usize..)
        {
            functions.push(Function {
                address: table.initial_address(),
                length: table.len() as usize,
                code,
            });
        }
    }
    Some(functions)
}

impl Function<'_> {
    /// The offsets of its first bytes, up to any that could be a call or a jump back. Work that is done
    /// between a function's entry and its fork would be counted twice. The bytes are not decoded, so
    /// this may stop too soon, which costs a figure and never gives a wrong one.
    fn opening(&self) -> impl Iterator<Item = usize> {
        let could_work =
            |pair: &[u8]| matches!(pair, [CALL, _] | [0x70..=0x7f | 0xeb, 0x80..=0xff]);
        let pairs = self.code.windows(2).take(self.length.min(LONGEST_OPENING));
        0..pairs.take_while(|pair| !could_work(pair)).count()
    }

    /// The operand of the instruction at `offset`, if it has this opcode.
    fn operand(&self, offset: usize, opcode: u8) -> Option<[u8; 4]> {
        self.code.get(offset..)?.strip_prefix(&[opcode])?.first_chunk().copied()
    }

    fn system_call(&self) -> Option<Call> {
        self.opening().find_map(|offset| {
            let number = u32::from_le_bytes(self.operand(offset, MOVE_TO_EAX)?);
            let &(_, call) = CALLS.iter().find(|(numbers, _)| numbers.contains(&number))?;
            self.code[offset..].windows(2).take(NEAR).any(|pair| pair == SYSCALL).then_some(call)
        })
    }

    fn jump_targets(&self) -> impl Iterator<Item = u64> {
        self.opening().filter_map(|offset| {
            let distance = i32::from_le_bytes(self.operand(offset, JUMP)?);
            (self.address + offset as u64 + 5).checked_add_signed(distance.into())
        })
    }
}
