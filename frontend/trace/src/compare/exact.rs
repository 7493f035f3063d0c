//! Traces that should agree record for record: two of ours, or two of Firestaff's.

use undercroft::{Result, refuse};

use super::align::best_walk;
use super::registers::Masks;
use super::{CompareOptions, Cursor, FieldDifference, Parting, Walk};
use crate::record::{Access, Body, Cpu, Detail, Event, Instruction, Record, Value};
use crate::{Format, firestaff};

/// How much of a block is shown, from its first difference.
const SHOWN_BYTES: usize = 16;
/// For how many rows a place where one of Firestaff's traces may begin is on trial.
const REACH: usize = 1 << 15;

fn in_step(
    cursors: &mut [Cursor; 2],
    mut differences: impl FnMut([&Record; 2]) -> Vec<FieldDifference>,
) -> Result<Walk> {
    let mut walk = Walk::default();
    while let (Some(a), Some(b)) = (cursors[0].record(), cursors[1].record()) {
        let fields = differences([a, b]);
        if !fields.is_empty() {
            walk.parting = Some(Parting::at(cursors, fields));
            break;
        }
        walk.matched += 1;
        cursors[0].advance()?;
        cursors[1].advance()?;
    }
    Ok(walk)
}

pub fn walk(cursors: &mut [Cursor; 2], options: &CompareOptions) -> Result<Walk> {
    let cpus = cursors[0].facts().header.cpus.clone();
    let [a, b] = cursors.each_ref().map(|cursor| cursor.record().map_or(0, |record| record.cycle));
    let rules = Rules {
        masks: cpus.iter().map(|cpu| Masks::new(cpu.isa, [&Detail::FULL; 2], options)).collect(),
        lead: (!options.ignores("cycles")).then_some(a.wrapping_sub(b)),
        cpus,
        options,
    };
    let mut walk = in_step(cursors, |[a, b]| match (&a.body, &b.body) {
        (Body::Instruction(first), Body::Instruction(second)) if rules.have_one_moment([a, b]) && first == second => {
            Vec::new()
        }
        _ => rules.differences([a, b]),
    })?;
    if a != b && walk.matched > 0 {
        walk.notes.push(format!("A starts at cycle {a} and B at {b}; cycles are counted from there"));
    }
    Ok(walk)
}

struct Rules<'a> {
    cpus: Vec<Cpu>,
    masks: Vec<Masks>,
    /// By how many cycles A is ahead, if they are compared.
    lead: Option<u64>,
    options: &'a CompareOptions,
}

impl Rules<'_> {
    #[inline]
    fn have_one_cycle(&self, [a, b]: [&Record; 2]) -> bool {
        self.lead.is_none_or(|lead| a.cycle.wrapping_sub(b.cycle) == lead)
    }

    #[inline]
    fn have_one_moment(&self, [a, b]: [&Record; 2]) -> bool {
        a.pc == b.pc && a.cpu == b.cpu && self.have_one_cycle([a, b])
    }

    fn differences(&self, records @ [a, b]: [&Record; 2]) -> Vec<FieldDifference> {
        let cpu = |record: &Record| self.cpus.get(usize::from(record.cpu));
        if a.cpu != b.cpu {
            return vec![FieldDifference::new("cpu", records.map(|record| cpu(record).map_or("?", |cpu| &cpu.name)))];
        }
        let (isa, mut fields) = (self.cpus[usize::from(a.cpu)].isa, Vec::new());
        if a.pc != b.pc {
            fields.push(FieldDifference::new("pc", records.map(|record| isa.pc_text(record.pc))));
        }
        match (&a.body, &b.body) {
            _ if a.kind() != b.kind() => fields.push(FieldDifference::new("kind", records.map(Record::kind))),
            (Body::Instruction(first), Body::Instruction(second)) => {
                self.instructions(a.cpu.into(), [first, second], a.pc == b.pc, &mut fields);
            }
            (Body::Access(first), Body::Access(second)) => self.accesses([first, second], &mut fields),
            (Body::Event(first), Body::Event(second)) => {
                fields.extend(events([first, second], |name, _| self.options.ignores(name)))
            }
            _ => fields.push(FieldDifference::new("record", records.map(|record| record.number))),
        }
        if !self.have_one_cycle(records) {
            fields.push(FieldDifference::new("cycle", records.map(|record| record.cycle)));
        }
        fields
    }

    fn instructions(&self, cpu: usize, both: [&Instruction; 2], have_one_pc: bool, fields: &mut Vec<FieldDifference>) {
        if have_one_pc && both[0].code != both[1].code {
            let codes = both.map(|instruction| instruction.own_code(self.cpus[cpu].isa));
            if codes[0] != codes[1] {
                fields.push(FieldDifference::new("code", codes.map(|code| Value::Bytes(code.into()))));
            }
        }
        let registers = both.map(|instruction| &instruction.registers);
        self.masks[cpu]
            .differing(registers)
            .for_each(|(index, bits)| self.masks[cpu].describe(registers, index, bits, fields));
    }

    fn accesses(&self, both: [&Access; 2], fields: &mut Vec<FieldDifference>) {
        let [first, second] =
            both.map(|access| [access.is_write.into(), access.address, access.size.into(), access.value]);
        for (name, values) in ["write", "address", "size", "value"].into_iter().zip(first.into_iter().zip(second)) {
            if values.0 != values.1 && !self.options.ignores(name) {
                fields.push(FieldDifference::new(name, [values.0, values.1].map(|value| Value::Number(value.into()))));
            }
        }
    }
}

fn events(both: [&Event; 2], is_excused: impl Fn(&str, [Option<&Value>; 2]) -> bool) -> Vec<FieldDifference> {
    if both[0].name != both[1].name {
        return vec![FieldDifference::new("name", both.map(|event| &event.name))];
    }
    let only_in_b = both[1].fields.iter().filter(|field| both[0].field(&field.0).is_none());
    let difference = |(name, _): &(String, Value)| match both.map(|event| event.field(name)) {
        values if values[0] == values[1] || is_excused(name, values) => None,
        [Some(Value::Bytes(a)), Some(Value::Bytes(b))] => {
            let offset = a.iter().zip(b).take_while(|(a, b)| a == b).count();
            let shown = [a, b].map(|bytes| Value::Bytes(bytes[offset..].iter().take(SHOWN_BYTES).copied().collect()));
            Some(FieldDifference::new(&format!("{name}+{offset:#X}"), shown))
        }
        values => Some(FieldDifference::new(name, values.map(|value| value.map_or("absent".into(), Value::to_string)))),
    };
    both[0].fields.iter().chain(only_in_b).filter_map(difference).collect()
}

pub fn walk_rows(cursors: &mut [Cursor; 2], options: &CompareOptions) -> Result<Walk> {
    let [a, b] = cursors.each_ref().map(|cursor| firestaff::family(&cursor.facts().header.producer));
    if a != b {
        refuse!("there is nothing to compare: A is a {a}, and B a {b}");
    }
    let ours = cursors.iter().position(|cursor| cursor.facts().format == Format::Undercroft);
    let differences = |records: [&Record; 2]| match records.map(|record| &record.body) {
        [Body::Event(a), Body::Event(b)] => events([a, b], |name, values| {
            options.ignores(name) || firestaff::excuses([a, b], name, values, ours.is_some())
        }),
        _ => Vec::new(),
    };
    let mut walk = match (ours, cursors.each_ref().map(|cursor| cursor.record().cloned())) {
        (Some(side), [Some(a), Some(b)]) => {
            let (start, first) = (Parting::at(cursors, differences([&a, &b])), [&b, &a][side]);
            let fits = |record: &Record| differences([record, first]).is_empty();
            best_walk(cursors, side, REACH, fits, |cursors| in_step(cursors, differences))?.unwrap_or_else(|| {
                let note = "the first row of Firestaff's trace is nowhere in ours".into();
                Walk { matched: 0, notes: vec![note], parting: Some(start) }
            })
        }
        _ => in_step(cursors, differences)?,
    };
    walk.notes.push("PCs may differ by a fetch, and frame numbers are not compared".into());
    Ok(walk)
}
