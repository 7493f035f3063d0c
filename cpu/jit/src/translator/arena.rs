//! Memory for host code. A page is writable while code is copied into it and executable otherwise, never both.
//!
//! Apple silicon has its own way to the same end: the memory is mapped with `MAP_JIT`, and each thread sees all of it as
//! either writable or executable.
#![expect(unsafe_code, reason = "executable memory")]

use dynasmrt::cache_control::{prepare_for_execution, synchronize_icache};
use region::Allocation;

const SIZE: usize = 48 << 20;

/// Where a block starts matters to the host's instruction fetch.
const ALIGNMENT: usize = 32;

pub struct Arena {
    pages: Allocation,
    used: usize,
    kept: usize,
}

// SAFETY: the allocation is owned, and is not tied to the thread that made it.
unsafe impl Send for Arena {}

impl Arena {
    /// None if the host will not give memory.
    pub fn new() -> Option<Self> {
        Some(Self { pages: region::alloc(SIZE, access::MAPPING).ok()?, used: 0, kept: 0 })
    }

    /// Sets the code added so far apart, on pages that are never made writable again.
    pub fn keep(&mut self) {
        self.used = self.used.next_multiple_of(region::page::size());
        self.kept = self.used;
    }

    /// Frees all but what was kept.
    pub fn clear(&mut self) {
        self.used = self.kept;
    }

    /// Copies code in and gives its address. None if the arena is full or the host refuses; it must then be cleared,
    /// as code added earlier may no longer be executable.
    pub fn add(&mut self, code: &[u8]) -> Option<usize> {
        let start = self.used.next_multiple_of(ALIGNMENT);
        if start + code.len() > SIZE {
            return None;
        }
        // SAFETY: the range lies inside the allocation, to which nothing holds a reference. No code in it is running,
        // as the arena is borrowed exclusively.
        let address = unsafe {
            let address = self.pages.as_mut_ptr::<u8>().add(start);
            access::set(address, code.len(), true)?;
            address.copy_from_nonoverlapping(code.as_ptr(), code.len());
            access::set(address, code.len(), false)?;
            let copy = std::slice::from_raw_parts(address, code.len());
            synchronize_icache(copy);
            prepare_for_execution(copy);
            address
        };
        self.used = start + code.len();
        Some(address as usize)
    }
}

#[cfg(not(all(target_os = "macos", target_arch = "aarch64")))]
mod access {
    use region::Protection;

    pub const MAPPING: Protection = Protection::READ;

    /// # Safety
    /// The range must lie in the arena, and none of its code may be running.
    pub unsafe fn set(address: *mut u8, length: usize, writable: bool) -> Option<()> {
        let protection = if writable { Protection::READ_WRITE } else { Protection::READ_EXECUTE };
        // SAFETY: the caller promises that nothing else relies on these pages.
        unsafe { region::protect(address, length, protection).ok() }
    }
}

#[cfg(all(target_os = "macos", target_arch = "aarch64"))]
mod access {
    /// For this, `region` asks for `MAP_JIT`.
    pub const MAPPING: region::Protection = region::Protection::READ_WRITE_EXECUTE;

    // SAFETY: these are the signatures that libSystem has.
    unsafe extern "C" {
        fn pthread_jit_write_protect_np(enabled: std::ffi::c_int);
    }

    /// # Safety
    /// This thread must run no translated code while it can write.
    pub unsafe fn set(_address: *mut u8, _length: usize, writable: bool) -> Option<()> {
        // SAFETY: the call takes any value, and changes only this thread's view.
        unsafe { pthread_jit_write_protect_np((!writable).into()) };
        Some(())
    }
}
