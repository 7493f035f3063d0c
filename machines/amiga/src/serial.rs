//! Paula's UART. It sends to the console; nothing is ever received.

use serde::{Deserialize, Serialize};

use crate::registers::flag;

const RBF: u16 = 1 << 14;
const TBE: u16 = 1 << 13;
const TSRE: u16 = 1 << 12;
/// The idle line.
const RXD: u16 = 1 << 11;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Serial {
    /// SERPER.
    pub period: u16,
    /// SERDAT: the data, with its stop bits above.
    pub buffer: Option<u16>,
    pub is_shifting: bool,
}

impl Serial {
    /// SERDATR.
    pub fn status(&self, has_received: bool) -> u16 {
        RXD | flag(has_received, RBF) | flag(self.buffer.is_none(), TBE) | flag(!self.is_shifting, TSRE)
    }

    /// Moves the buffer into the shift register, and gives its byte and the slots that it takes to go out.
    pub fn shift_next(&mut self) -> Option<(u8, u64)> {
        self.is_shifting = self.buffer.is_some();
        let word = self.buffer.take()?;
        let bits = 1 + u16::BITS - word.leading_zeros();
        Some((word as u8, u64::from(bits) * (u64::from(self.period & 0x7FFF) + 1)))
    }
}
