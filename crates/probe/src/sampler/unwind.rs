//! Walking a copy of a thread's stack with the `.eh_frame` tables that every binary carries for
//! exceptions, so that no frame pointers are needed.

use std::ops::Range;
use std::sync::Arc;

use framehop::{CacheNative, ExplicitModuleSectionInfo, MayAllocateDuringUnwind};
use framehop::{UnwindRegsNative, Unwinder as _, UnwinderNative};
use object::{Architecture, Object, ObjectSection};

use super::signing;
use super::symbols::Module;

/// Stands for the callers that lay beyond the copy of the stack. No code is ever at this address.
pub(super) const TRUNCATED: u64 = 0;
/// Ends a walk that corrupt tables have sent round in a circle.
const MAX_FRAMES: usize = 4096;

/// The registers to sample, by the kernel's numbers: bp, sp and ip.
#[cfg(target_arch = "x86_64")]
pub(super) const REGISTERS: u64 = 0b111 << 6;
/// The registers to sample, by the kernel's numbers: fp, lr, sp and pc.
#[cfg(target_arch = "aarch64")]
pub(super) const REGISTERS: u64 = 0b1111 << 29;

#[cfg(target_arch = "x86_64")]
fn starting_point(registers: &[u64]) -> Option<(u64, UnwindRegsNative)> {
    let &[bp, sp, ip] = registers else { return None };
    Some((ip, UnwindRegsNative::new(ip, sp, bp)))
}

#[cfg(target_arch = "aarch64")]
fn starting_point(registers: &[u64]) -> Option<(u64, UnwindRegsNative)> {
    let &[fp, lr, sp, pc] = registers else { return None };
    // Pointer authentication signs return addresses in the bits above the 48 of user space.
    let mask = framehop::aarch64::PtrAuthMask(u64::MAX >> 16);
    Some((pc, UnwindRegsNative::new_with_ptr_auth_mask(mask, lr, sp, fp)))
}

/// The unwind tables of one file, which all the processes that load it share.
pub(super) struct Tables(ExplicitModuleSectionInfo<Arc<[u8]>>);

impl Tables {
    pub fn of(module: &Module) -> Self {
        Self(sections(module).unwrap_or_default())
    }
}

pub(super) struct Unwinder {
    tables: UnwinderNative<Arc<[u8]>, MayAllocateDuringUnwind>,
    cache: CacheNative<MayAllocateDuringUnwind>,
}

impl Unwinder {
    pub fn new(modules: &[Module]) -> Self {
        let mut unwinder = Self { tables: UnwinderNative::new(), cache: CacheNative::new() };
        for module in modules {
            unwinder.add(&Tables::of(module), module.code.clone(), module.bias);
        }
        unwinder
    }

    /// Learns of a file whose `code` was loaded with this `bias`.
    pub fn add(&mut self, tables: &Tables, code: Range<u64>, bias: u64) {
        self.tables.remove_module(code.start);
        self.tables.add_module(framehop::Module::new(String::new(), code, bias, tables.0.clone()));
    }

    /// The addresses of a [`super::Trace`], from [`REGISTERS`] and the bytes above the stack pointer.
    pub fn walk(&mut self, registers: &[u64], stack: &[u8]) -> Option<Vec<u64>> {
        let (running, registers) = starting_point(registers)?;
        let top = registers.sp();
        let mut read_word = |address: u64| {
            let word = || stack.get(address.checked_sub(top)? as usize..)?.first_chunk();
            word().copied().map(u64::from_ne_bytes).ok_or(())
        };
        let mut frames =
            self.tables.iter_frames(running, registers, &mut self.cache, &mut read_word);
        let mut addresses = Vec::new();
        loop {
            match frames.next() {
                Ok(None) => return Some(addresses),
                Ok(Some(frame)) if addresses.len() < MAX_FRAMES => {
                    addresses.push(frame.address_for_lookup());
                }
                _ => {
                    addresses.push(TRUNCATED);
                    return Some(addresses);
                }
            }
        }
    }
}

fn sections(module: &Module) -> Option<ExplicitModuleSectionInfo<Arc<[u8]>>> {
    let data = module.open()?;
    let file = object::File::parse(&data).ok()?;
    let range = |name| file.section_by_name(name).map(|it| it.address()..it.address() + it.size());
    let bytes = |name| Some(file.section_by_name(name)?.data().ok()?.into());
    let mut eh_frame = file.section_by_name(".eh_frame")?.data().ok()?.to_vec();
    if file.architecture() == Architecture::Aarch64 {
        signing::blank_out(&mut eh_frame);
    }
    Some(ExplicitModuleSectionInfo {
        text_svma: range(".text"),
        got_svma: range(".got"),
        eh_frame_svma: range(".eh_frame"),
        eh_frame: Some(eh_frame.into()),
        eh_frame_hdr_svma: range(".eh_frame_hdr"),
        eh_frame_hdr: bytes(".eh_frame_hdr"),
        ..ExplicitModuleSectionInfo::default()
    })
}
