//! The LZW of Chaos Strikes Back on the ST, which is that of Unix `compress` with a stage for runs after it.
//!
//! Codes have 9 to 12 bits, low bit first, and come in groups of eight. The rest of a group is dropped when the width
//! changes or the dictionary is cleared. In the result, `90 n` repeats the last byte n - 1 more times, and `90 00` is
//! a `90`.

const CLEAR: usize = 256;
const NARROWEST: usize = 9;
const WIDEST: usize = 12;
const GROUP_CODES: usize = 8;
const REPEAT: u8 = 0x90;

/// None if a code is not in the dictionary, or if the result is longer than `most`.
pub fn unpack(packed: &[u8], most: usize) -> Option<Vec<u8>> {
    expand_runs(&expand_codes(packed, most.saturating_mul(2))?, most)
}

fn expand_codes(mut packed: &[u8], most: usize) -> Option<Vec<u8>> {
    // A string has always been put out before, so an entry is where. The first stands for the code that clears.
    let (mut output, mut strings) = (Vec::new(), vec![(0, 0)]);
    let (mut width, mut last) = (NARROWEST, None::<(usize, usize)>);
    while !packed.is_empty() {
        let group = packed.split_off(..width.min(packed.len()))?;
        let bits = group.iter().rfold(0, |bits, &byte| bits << 8 | u128::from(byte));
        for index in 0..GROUP_CODES.min(group.len() * 8 / width) {
            let code = (bits >> (index * width)) as usize & ((1 << width) - 1);
            if code == CLEAR {
                strings.truncate(1);
                (width, last) = (NARROWEST, None);
                break;
            }
            strings.extend(last.filter(|_| CLEAR + strings.len() < 1 << WIDEST).map(|(at, length)| (at, length + 1)));
            let start = output.len();
            match code.checked_sub(CLEAR) {
                None => output.push(code as u8),
                Some(entry) => {
                    let &(from, length) = strings.get(entry).filter(|_| start <= most)?;
                    (from..from + length).for_each(|at| output.push(output[at]));
                }
            }
            last = Some((start, output.len() - start));
            if CLEAR + strings.len() == 1 << width && width < WIDEST {
                width += 1;
                break;
            }
        }
    }
    Some(output)
}

fn expand_runs(bytes: &[u8], most: usize) -> Option<Vec<u8>> {
    let (mut bytes, mut output, mut last) = (bytes.iter().copied(), Vec::new(), 0);
    while let Some(byte) = bytes.next().filter(|_| output.len() <= most) {
        if byte != REPEAT {
            last = byte;
            output.push(byte);
        } else if let Some(count) = bytes.next() {
            let (count, byte) = if count == 0 { (1, REPEAT) } else { (count - 1, last) };
            output.resize(output.len() + usize::from(count), byte);
        }
    }
    (output.len() <= most).then_some(output)
}
