//! Making the unwind tables of ARM64 functions that sign their return address readable.
//!
//! Such a function's table has the instruction `DW_CFA_AARCH64_negate_ra_state`. framehop 0.16 does
//! not know it, gives up on the table and guesses by the frame pointer, which loses or invents a
//! caller wherever that is not set up. The instruction only says whether the address is signed at
//! the moment. We strip the signature from every address, so a `DW_CFA_nop` can take its place.

use addr2line::gimli::constants::{DW_CFA_AARCH64_negate_ra_state, DW_CFA_nop};
use addr2line::gimli::{
    BaseAddresses, CallFrameInstruction, CieOrFde, EhFrame, EndianSlice, LittleEndian,
    UnwindSection, Vendor,
};

/// An entry begins with its length, which does not count these bytes.
const LENGTH_BYTES: usize = 4;

/// Replaces each such instruction in the bytes of an `.eh_frame` section.
pub(super) fn blank_out(eh_frame: &mut [u8]) {
    for (start, length) in function_entries(eh_frame) {
        let Some(mut known) = census(eh_frame, start) else { continue };
        // The parser does not say where an instruction lies, and the same byte may be an operand.
        // It was the instruction if replacing it leaves as many instructions, and one fewer of these.
        for at in start + LENGTH_BYTES..start + LENGTH_BYTES + length {
            if known.signings > 0 && eh_frame[at] == DW_CFA_AARCH64_negate_ra_state.0 {
                eh_frame[at] = DW_CFA_nop.0;
                let hoped = Census { signings: known.signings - 1, ..known };
                if census(eh_frame, start) == Some(hoped) {
                    known = hoped;
                } else {
                    eh_frame[at] = DW_CFA_AARCH64_negate_ra_state.0;
                }
            }
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Census {
    instructions: usize,
    signings: usize,
}

/// Addresses play no part here, so any base will do.
fn open(bytes: &[u8]) -> (EhFrame<EndianSlice<'_, LittleEndian>>, BaseAddresses) {
    let mut section = EhFrame::new(bytes, LittleEndian);
    section.set_vendor(Vendor::AArch64);
    (section, BaseAddresses::default().set_eh_frame(0).set_text(0).set_got(0))
}

/// The offset and length of each function's entry.
fn function_entries(bytes: &[u8]) -> Vec<(usize, usize)> {
    let (section, bases) = open(bytes);
    let (mut entries, mut found) = (section.entries(&bases), Vec::new());
    while let Ok(Some(entry)) = entries.next() {
        if let CieOrFde::Fde(function) = entry {
            found.push((function.offset(), function.entry_len()));
        }
    }
    found
}

fn census(bytes: &[u8], start: usize) -> Option<Census> {
    let (section, bases) = open(bytes);
    let entry = section.fde_from_offset(&bases, start.into(), EhFrame::cie_from_offset).ok()?;
    let (mut instructions, mut census) = (entry.instructions(&section, &bases), Census::default());
    while let Some(instruction) = instructions.next().ok()? {
        census.instructions += 1;
        census.signings += usize::from(instruction == CallFrameInstruction::NegateRaState);
    }
    Some(census)
}

#[cfg(test)]
mod tests {
    use framehop::aarch64::{CacheAarch64, PtrAuthMask, UnwindRegsAarch64, UnwinderAarch64};
    use framehop::{ExplicitModuleSectionInfo, FrameAddress, Module, Unwinder};

    /// The table of one function at 0x2d00, which signs its return address and pushes that alone.
    #[rustfmt::skip]
    const EH_FRAME: [u8; 52] = [
        // The common entry: 4-byte absolute addresses, and the frame begins at sp.
        16, 0, 0, 0,  0, 0, 0, 0,  1, b'z', b'R', 0,  4, 0x78, 30,  1, 0x03,  0x0c, 31, 0,
        // The function's entry, with 0x2d in its address and its length too.
        24, 0, 0, 0,  24, 0, 0, 0,  0, 0x2d, 0, 0,  0x2d, 1, 0, 0,  0,
        // It signs, takes 16 bytes of stack and puts x30 there. Later it checks the signature.
        0x41, 0x2d,  0x41, 0x0e, 16, 0x9e, 2,  0x02, 0x2d, 0x2d, 0,
        0, 0, 0, 0,
    ];

    fn caller(eh_frame: Vec<u8>) -> Option<u64> {
        let sections = ExplicitModuleSectionInfo {
            eh_frame_svma: Some(0..52),
            eh_frame: Some(eh_frame),
            ..ExplicitModuleSectionInfo::default()
        };
        let mut unwinder: UnwinderAarch64<Vec<u8>> = UnwinderAarch64::new();
        unwinder.add_module(Module::new(String::new(), 0x2d00..0x3000, 0, sections));
        let mut registers =
            UnwindRegsAarch64::new_with_ptr_auth_mask(PtrAuthMask(u64::MAX >> 16), 1, 0x8000, 0);
        let mut stack =
            |address| if address == 0x8000 { Ok(0xabcd_0000_0000_4444) } else { Err(()) };
        let running = FrameAddress::from_instruction_pointer(0x2d10);
        unwinder.unwind_frame(running, &mut registers, &mut CacheAarch64::new(), &mut stack).ok()?
    }

    #[test]
    fn a_function_that_signs_its_return_address_is_unwound() {
        assert_ne!(caller(EH_FRAME.into()), Some(0x4444), "framehop no longer needs this module");
        let mut blanked = EH_FRAME;
        super::blank_out(&mut blanked);
        let changed: Vec<_> = (0..52).filter(|&at| blanked[at] != EH_FRAME[at]).collect();
        assert_eq!((changed, caller(blanked.into())), (vec![38, 46], Some(0x4444)));
    }
}
