//! Lua, for scripts and for breakpoints' actions. All of a console's Lua shares one set of globals.

use std::cell::{Cell, RefCell};
use std::sync::atomic::Ordering;

use mlua::{Function, HookTriggers, Lua, LuaSerdeExt, MultiValue, Table, Value, VmState};
use serde::Serialize;
use undercroft::{Error, Result};

use super::arguments::needed;
use super::{Console, Reply, Status};
use crate::{Hit, Message};

const MOST_BYTES: usize = 1 << 30;
/// Between looks for Ctrl-C.
const PATIENCE: u32 = 100_000;
/// In the registry: the functions of the innermost chunk that is running.
const HOST: &str = "host";
const FUNCTIONS: [&str; 5] = ["command", "value", "peek", "poke", "print"];

fn to_lua(lua: &Lua, value: &impl Serialize) -> mlua::Result<Value> {
    lua.to_value_with(
        value,
        mlua::serde::SerializeOptions::new().serialize_none_to_null(false).serialize_unit_to_null(false),
    )
}

/// Without the trace of our own functions.
fn plain(error: &mlua::Error) -> Error {
    match error {
        mlua::Error::CallbackError { cause, .. } => plain(cause),
        mlua::Error::RuntimeError(message) => {
            Error::new(message.split("\nstack traceback:").next().unwrap_or_default())
        }
        other => Error::new(other),
    }
}

/// With the place in the script.
fn raised(lua: &Lua, cause: impl std::fmt::Display) -> mlua::Error {
    let place = |debug: &mlua::debug::Debug| Some(format!("{}:{}: ", debug.source().short_src?, debug.current_line()?));
    let place = (1..=3).find_map(|level| lua.inspect_stack(level, place).flatten());
    mlua::Error::runtime(format!("{}{cause}", place.unwrap_or_default()))
}

pub fn line(console: &mut Console, rest: &str) -> Result<Reply> {
    console.run_lua(needed(Some(rest), "some Lua")?, "=lua")
}

impl Console {
    fn lua(&mut self) -> Result<Lua> {
        if let Some(lua) = &self.lua {
            return Ok(lua.clone());
        }
        let (lua, interrupt) = (Lua::new(), self.debugger.interrupter());
        let set_up = || {
            lua.set_memory_limit(MOST_BYTES)?;
            lua.set_global_hook(HookTriggers::new().every_nth_instruction(PATIENCE), move |_, _| {
                if interrupt.load(Ordering::Relaxed) {
                    Err(mlua::Error::runtime("interrupted"))
                } else {
                    Ok(VmState::Continue)
                }
            })?;
            // Scripts may keep these in variables, so they stay the same while the chunks that serve them come and go.
            FUNCTIONS.into_iter().try_for_each(|name| {
                let forward = move |lua: &Lua, arguments: MultiValue| {
                    lua.named_registry_value::<Table>(HOST)?.get::<Function>(name)?.call::<MultiValue>(arguments)
                };
                lua.globals().set(name, lua.create_function(forward)?)
            })
        };
        set_up().map_err(|error| plain(&error))?;
        Ok(self.lua.insert(lua).clone())
    }

    /// Gives the code back if it compiles.
    pub(super) fn check_lua<'a>(&mut self, code: &'a str) -> Result<&'a str> {
        self.lua()?.load(code).set_name("=action").into_function().map(|_| code).map_err(|error| plain(&error))
    }

    pub(super) fn run_lua(&mut self, code: &str, name: &str) -> Result<Reply> {
        let status = Cell::new(Status::Done);
        let outcome = self.with_lua(&status, |lua| {
            let value: Value = lua.load(code).set_name(name).eval()?;
            let json = lua.from_value::<serde_json::Value>(value.clone());
            Ok(match (value, json) {
                (Value::Nil, _) => Reply::default(),
                (Value::Table(_), Ok(json)) => Reply::of(json),
                (value, json) => Reply::new(value.to_string()?, json.ok()),
            })
        });
        match (outcome, status.get()) {
            (Err(_), Status::Quit) => Ok(Reply { status: Status::Quit, ..Reply::default() }),
            (Err(error), status @ (Status::Unmet | Status::Interrupted)) => {
                Ok(Reply { status, ..Reply::new(error, ()) })
            }
            (outcome, _) => outcome,
        }
    }

    /// Gives whether the run is to stop.
    pub(super) fn act(&mut self, code: &str, hit: &Hit) -> Result<bool> {
        self.is_in_action = true;
        let outcome = self.with_lua(&Cell::default(), |lua| {
            lua.globals().set("hit", to_lua(lua, hit)?)?;
            lua.load(code).set_name("=action").call::<bool>(())
        });
        self.is_in_action = false;
        outcome
    }

    /// `status` gets that of the last command.
    fn with_lua<T>(&mut self, status: &Cell<Status>, run: impl FnOnce(&Lua) -> mlua::Result<T>) -> Result<T> {
        let lua = self.lua()?;
        self.nested(|console| {
            let console = RefCell::new(console);
            let place = |lua: &Lua, address: &str| {
                console
                    .borrow()
                    .debugger
                    .pointed_place(address)
                    .map(|(place, _)| place)
                    .map_err(|error| raised(lua, error))
            };
            let command = |lua: &Lua, line: String| {
                status.set(Status::Done);
                let reply = console.borrow_mut().execute(&line).map_err(|error| raised(lua, error))?;
                status.set(reply.status);
                match reply.status {
                    Status::Done => Ok((to_lua(lua, &reply.value)?, reply.text)),
                    _ => Err(raised(lua, reply.text)),
                }
            };
            let value = |lua: &Lua, source: String| {
                console.borrow().debugger.evaluate(&source).map_err(|error| raised(lua, error))
            };
            let peek = |lua: &Lua, (address, length): (String, u32)| {
                let bytes = console.borrow().debugger.read(place(lua, &address)?, length);
                lua.create_string(bytes.map_err(|error| raised(lua, error))?)
            };
            let poke = |lua: &Lua, (address, bytes): (String, mlua::BString)| {
                let place = place(lua, &address)?;
                console.borrow_mut().debugger.write(place, &bytes).map_err(|error| raised(lua, error))
            };
            let print = |_: &Lua, values: MultiValue| {
                let texts = values.iter().map(Value::to_string).collect::<mlua::Result<Vec<_>>>()?;
                (console.borrow_mut().sink)(Message::Print(texts.join("\t")));
                Ok(())
            };
            let outcome = lua.scope(|scope| {
                let functions = [
                    scope.create_function(command)?,
                    scope.create_function(value)?,
                    scope.create_function(peek)?,
                    scope.create_function(poke)?,
                    scope.create_function(print)?,
                ];
                let outer: Value = lua.named_registry_value(HOST)?;
                lua.set_named_registry_value(HOST, lua.create_table_from(FUNCTIONS.into_iter().zip(functions))?)?;
                let outcome = run(&lua);
                lua.set_named_registry_value(HOST, outer)?;
                outcome
            });
            outcome.map_err(|error| plain(&error))
        })
    }
}
