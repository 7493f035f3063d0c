//! A routine in Lua. It has no files and no clock, and a limit on its time and memory.

use std::cell::{Cell, RefCell};
use std::path::Path;
use std::rc::Rc;

use mlua::{Function, HookTriggers, Lua, LuaOptions, StdLib, Value, Variadic, VmState};

use crate::call::{Call, Results};
use crate::{HookError, Result};

const MOST_MEMORY: usize = 256 << 20;
const STEP: u32 = 1 << 16;
/// For each call.
const MOST_STEPS: u32 = 2048;

pub(crate) struct Script {
    lua: Lua,
    function: Function,
    steps: Rc<Cell<u32>>,
}

impl Script {
    pub fn new(path: &Path, source: &[u8], function: &str) -> Result<Self> {
        let steps = Rc::new(Cell::new(0));
        let lua = Self::load(path, source, steps.clone()).map_err(HookError::new)?;
        let missing = |_| HookError(format!("{} has no function `{function}`", path.display()));
        Ok(Self { function: lua.globals().get(function).map_err(missing)?, lua, steps })
    }

    fn load(path: &Path, source: &[u8], steps: Rc<Cell<u32>>) -> mlua::Result<Lua> {
        let lua = Lua::new_with(StdLib::STRING | StdLib::TABLE | StdLib::MATH, LuaOptions::default())?;
        lua.set_memory_limit(MOST_MEMORY)?;
        lua.set_hook(HookTriggers::new().every_nth_instruction(STEP), move |_, _| {
            match steps.replace(steps.get() + 1) {
                ..MOST_STEPS => Ok(VmState::Continue),
                _ => Err(mlua::Error::runtime("it runs for too long")),
            }
        })?;
        // Those that catch errors could outlast the limit.
        lua.load("dofile, loadfile, load, pcall, xpcall, math.random = nil").exec()?;
        let print = lua.create_function(|_, values: Variadic<Value>| {
            eprintln!("{}", values.iter().map(Value::to_string).collect::<mlua::Result<Vec<_>>>()?.join("\t"));
            Ok(())
        })?;
        lua.globals().set("print", print)?;
        let source = source.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(source);
        lua.load(source).set_name(format!("@{}", path.display())).exec()?;
        Ok(lua)
    }

    pub fn run(&self, call: &mut Call, arguments: &[u32]) -> Result<Option<Results>> {
        self.steps.set(0);
        let (call, is_refused) = (RefCell::new(call), Cell::new(false));
        let refusal = || {
            is_refused.set(true);
            mlua::Error::runtime("that memory cannot be reached")
        };
        let returned = self.lua.scope(|scope| {
            let read = scope.create_function(|lua, (address, length): (u32, usize)| {
                lua.create_string(call.borrow_mut().read(address, length).ok_or_else(refusal)?)
            })?;
            let write = scope.create_function(|_, (address, bytes): (u32, mlua::LuaString)| {
                call.borrow_mut().write(address, &bytes.as_bytes()).ok_or_else(refusal)
            })?;
            self.lua.globals().set("read", read)?;
            self.lua.globals().set("write", write)?;
            self.function.call::<Variadic<Value>>(arguments.iter().copied().collect::<Variadic<_>>())
        });
        let returned = match returned {
            _ if is_refused.get() => return Ok(None),
            Ok(values) if values.first() == Some(&Value::Boolean(false)) => return Ok(None),
            Ok(values) => values,
            Err(error) => return Err(HookError::new(error.to_string().lines().next().unwrap_or_default())),
        };
        let mut results = Results::default();
        for (result, value) in results.iter_mut().zip(returned) {
            *result = self.lua.unpack::<i64>(value).map_err(|_| HookError::new("a result is no whole number"))? as u32;
        }
        Ok(Some(results))
    }
}
