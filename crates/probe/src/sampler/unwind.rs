//! Walking a copy of a thread's stack with the `.eh_frame` tables that every binary carries for
//! exceptions, so that no frame pointers are needed.

use std::ops::Range;
use std::sync::Arc;

use framehop::{CacheNative, ExplicitModuleSectionInfo, FrameAddress, MayAllocateDuringUnwind};
use framehop::{UnwindRegsNative, Unwinder as _, UnwinderNative};
use object::{Architecture, Object, ObjectSection};

use super::signing;
use super::symbols::{Module, TRUNCATED};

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

/// Steps out of one of the trampolines by which Python names its functions, and gives the address
/// that it returns to. It has no unwind table. Up to Python 3.13 it has no frame pointer either, and
/// only moves the stack pointer by one word.
#[cfg(target_arch = "x86_64")]
fn leave_trampoline(registers: &mut UnwindRegsNative, stack: &Stack) -> Option<u64> {
    let has_frame_pointer = registers.bp() == registers.sp();
    let caller = stack.word_at(registers.sp() + 8).filter(|_| !has_frame_pointer)?;
    registers.set_sp(registers.sp() + 16);
    registers.set_ip(caller);
    Some(caller)
}

/// Here a trampoline has a frame pointer, which the unwinder follows by itself.
#[cfg(target_arch = "aarch64")]
fn leave_trampoline(_: &mut UnwindRegsNative, _: &Stack) -> Option<u64> {
    None
}

/// A copy of the top of a stack.
struct Stack<'a> {
    top: u64,
    bytes: &'a [u8],
}

impl Stack<'_> {
    fn word_at(&self, address: u64) -> Option<u64> {
        let word = self.bytes.get(address.checked_sub(self.top)? as usize..)?.first_chunk()?;
        Some(u64::from_ne_bytes(*word))
    }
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
    pub fn walk(
        &mut self,
        registers: &[u64],
        stack: &[u8],
        is_trampoline: &dyn Fn(u64) -> bool,
    ) -> Option<Vec<u64>> {
        let (running, mut registers) = starting_point(registers)?;
        let stack = Stack { top: registers.sp(), bytes: stack };
        let read_word = &mut |address| stack.word_at(address).ok_or(());
        let mut frame = FrameAddress::from_instruction_pointer(running);
        let mut addresses = Vec::new();
        while addresses.len() < MAX_FRAMES {
            addresses.push(frame.address_for_lookup());
            let caller = if frame.is_return_address()
                && is_trampoline(frame.address())
                && let Some(caller) = leave_trampoline(&mut registers, &stack)
            {
                Ok(Some(caller))
            } else {
                self.tables.unwind_frame(frame, &mut registers, &mut self.cache, read_word)
            };
            match caller.map(|caller| caller.map(FrameAddress::from_return_address)) {
                Ok(None) => return Some(addresses),
                Ok(Some(Some(caller))) => frame = caller,
                Ok(Some(None)) | Err(_) => break,
            }
        }
        addresses.push(TRUNCATED);
        Some(addresses)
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
