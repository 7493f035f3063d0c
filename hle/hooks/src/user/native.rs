//! A C function in a shared library, as `include/undercroft_hook.h` declares it.
#![expect(unsafe_code, reason = "calls the user's own code")]

use std::ffi::c_int;
use std::path::Path;

use libloading::Library;

use crate::call::{Call, Results};
use crate::{HookError, Result};

const VERSION: u32 = 1;

/// `struct undercroft_call`, and after it what only we see.
#[repr(C)]
struct Frame<'a, 'b> {
    version: u32,
    argument_count: u32,
    arguments: *const u32,
    results: Results,
    read: unsafe extern "C" fn(*mut Frame, u32, *mut u8, u32) -> c_int,
    write: unsafe extern "C" fn(*mut Frame, u32, *const u8, u32) -> c_int,
    call: &'a mut Call<'b>,
    is_refused: bool,
}

type Function = unsafe extern "C" fn(*mut Frame) -> c_int;

pub(crate) struct Native {
    function: Function,
    /// Keeps the function's code loaded.
    _library: Library,
}

impl Native {
    pub fn open(path: &Path, function: &str) -> Result<Self> {
        // SAFETY: loading runs the library's initialisers. The user has named it, to be run as a part of this program.
        let library = unsafe { Library::new(path) }.map_err(HookError::new)?;
        // SAFETY: the header gives every hook this type, and the pointer is kept only beside its library.
        let function = *unsafe { library.get::<Function>(function.as_bytes()) }.map_err(HookError::new)?;
        Ok(Self { function, _library: library })
    }

    pub fn run(&self, call: &mut Call, arguments: &[u32]) -> Option<Results> {
        let (argument_count, arguments, results) = (arguments.len() as u32, arguments.as_ptr(), Results::default());
        let mut frame =
            Frame { version: VERSION, argument_count, arguments, results, read, write, call, is_refused: false };
        // SAFETY: the frame starts as the header's structure does, and it and all that it points to outlive the call.
        let is_done = unsafe { (self.function)(&raw mut frame) } != 0;
        (is_done && !frame.is_refused).then_some(frame.results)
    }
}

unsafe extern "C" fn read(frame: *mut Frame, address: u32, bytes: *mut u8, length: u32) -> c_int {
    // SAFETY: the header has the hook pass the frame that it was given, during its call and on its thread.
    let frame = unsafe { &mut *frame };
    let found = frame.call.read(address, length as usize);
    if let Some(found) = found.as_ref().filter(|found| !found.is_empty()) {
        // SAFETY: the header asks for room for `length` bytes, and our own vector cannot overlap it.
        unsafe { bytes.copy_from_nonoverlapping(found.as_ptr(), found.len()) };
    }
    frame.is_refused |= found.is_none();
    found.is_some().into()
}

unsafe extern "C" fn write(frame: *mut Frame, address: u32, bytes: *const u8, length: u32) -> c_int {
    // SAFETY: as in `read`.
    let frame = unsafe { &mut *frame };
    // SAFETY: the header asks for `length` readable bytes. With none, the pointer may be null and is not used.
    let bytes = if length == 0 { &[] } else { unsafe { std::slice::from_raw_parts(bytes, length as usize) } };
    let is_written = frame.call.write(address, bytes).is_some();
    frame.is_refused |= !is_written;
    is_written.into()
}
