//! Copying and clearing, which all three games do, and Nexus's PRS3.

use undercroft_packed::prs3;

use super::Parameter::{Number, OneOf, Source, Target};
use super::{Contract, Kind, Parameter, deliver};
use crate::Isa;
use crate::call::{Call, Results};

/// How many bytes a count counts.
const UNIT: Parameter = OneOf(&[1, 2, 4]);

pub const CONTRACTS: &[Contract] = &[
    Contract {
        name: "copy",
        isa: None,
        parameters: &[Source, Target, Number, UNIT],
        run: copy,
        kind: Kind::Block,
        gains: false,
    },
    Contract {
        name: "clear",
        isa: None,
        parameters: &[Target, Number, UNIT],
        run: clear,
        kind: Kind::Block,
        gains: false,
    },
    Contract {
        name: "prs3",
        isa: Some(Isa::Sh2),
        parameters: &[Source, Target],
        run: prs3_block,
        kind: Kind::Buffered,
        gains: true,
    },
    Contract {
        name: "prs3-stream",
        isa: Some(Isa::Sh2),
        parameters: &[Source, Target, Number],
        run: prs3_stream,
        kind: Kind::Buffered,
        gains: true,
    },
];

fn copy(call: &mut Call, arguments: &[u32]) -> Option<Results> {
    let &[source, target, count, unit] = arguments else { return None };
    let bytes = call.read(source, count.checked_mul(unit)? as usize)?;
    deliver(call, (source, bytes.len()), target, &bytes)
}

fn clear(call: &mut Call, arguments: &[u32]) -> Option<Results> {
    let &[target, count, unit] = arguments else { return None };
    let length = call.afford(count.checked_mul(unit)? as usize)?;
    deliver(call, (0, 0), target, &vec![0; length])
}

fn prs3_block(call: &mut Call, arguments: &[u32]) -> Option<Results> {
    let &[block, target] = arguments else { return None };
    let size = prs3::size(&call.read(block, prs3::HEADER_BYTES)?)?;
    let [read, written, ..] = prs3_stream(call, &[block + prs3::HEADER_BYTES as u32, target, size as u32])?;
    Some([read + prs3::HEADER_BYTES as u32, written, 0, 0])
}

fn prs3_stream(call: &mut Call, arguments: &[u32]) -> Option<Results> {
    let &[source, target, size] = arguments else { return None };
    let size = call.afford(size as usize)?;
    let (bytes, read) = call.stream(source, |stream| prs3::unpack(stream, size))?;
    deliver(call, (source, read), target, &bytes)
}
