//! Tables of names and addresses, from Ghidra or from a spreadsheet.

use csv::{ReaderBuilder, StringRecord, Trim};

use super::{Row, Value};
use crate::{Result, SymbolError};

/// The likeliest first.
const NAMES: [&str; 6] = ["name", "symbol", "label", "symbolname", "functionname", "function"];
const ADDRESSES: [&str; 6] = ["address", "location", "addr", "offset", "start", "value"];
const MODULES: [&str; 2] = ["module", "program"];
const SEPARATORS: [u8; 4] = *b",;\t|";

struct Columns {
    name: usize,
    address: usize,
    module: Option<usize>,
}

impl Columns {
    fn of(header: &StringRecord) -> Option<Self> {
        let plain = |cell: &str| cell.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "");
        let titles: Vec<_> = header.iter().map(plain).collect();
        let column = |wanted: &[&str]| wanted.iter().find_map(|name| titles.iter().position(|title| title == name));
        Some(Self { name: column(&NAMES)?, address: column(&ADDRESSES)?, module: column(&MODULES) })
    }

    fn row(&self, record: &StringRecord) -> Result<Option<Row>> {
        let cell = |column| record.get(column).unwrap_or_default().trim();
        let (name, address) = (cell(self.name), cell(self.address));
        let is_comment = record.get(0).is_some_and(|first| first.starts_with('#'));
        // Ghidra lists imports and the like as `External[...]`, and variables as `Stack[...]`.
        if is_comment || (name.is_empty() && address.is_empty()) || address.contains('[') || Self::of(record).is_some()
        {
            return Ok(None);
        }
        let line = record.position().map_or(0, csv::Position::line);
        let Some(value) = Value::parse(address) else {
            let advice = "write it as 0x1F00, which a spreadsheet leaves alone";
            return Err(SymbolError(format!("line {line}: `{address}` is not a hexadecimal address; {advice}")));
        };
        if name.is_empty() {
            return Err(SymbolError(format!("line {line}: the address {address} has no name")));
        }
        let module = self.module.map(cell).filter(|module| !module.is_empty()).map(str::to_owned);
        Ok(Some(Row { name: name.into(), value, module }))
    }
}

pub(super) fn rows(text: &str) -> Result<Vec<Row>> {
    for separator in SEPARATORS {
        let mut reader = ReaderBuilder::new();
        reader.delimiter(separator).has_headers(false).flexible(true).trim(Trim::All);
        let mut records = reader.from_reader(text.as_bytes()).into_records().map_while(std::result::Result::ok);
        if let Some(columns) = records.find_map(|record| Columns::of(&record)) {
            return records.filter_map(|record| columns.row(&record).transpose()).collect();
        }
    }
    Err(SymbolError::new("no row has the headings `name` and `address`; add one above the symbols"))
}
