//! Ymir's CSV traces and Firestaff's TSV manifests, a row at a time. Columns are found by name, since later revisions
//! add more.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use csv::StringRecord;
use strum::VariantArray;
use undercroft::{About, Error, Result, refuse};

/// How far down a header may be, below titles and comments.
const MOST_LINES_ABOVE: usize = 16;
const DELIMITERS: [char; 3] = [',', '\t', ';'];

/// Those with more columns come before those whose columns they include.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, VariantArray)]
pub enum Kind {
    #[strum(to_string = "Ymir VDP1 command trace")]
    Commands,
    #[strum(to_string = "Ymir SH-2 DMA trace")]
    Sh2Dma,
    #[strum(to_string = "Ymir SH-2 write trace")]
    Sh2Writes,
    #[strum(to_string = "Ymir SH-2 read trace")]
    Sh2Reads,
    #[strum(to_string = "Ymir VDP2 write trace")]
    Vdp2Writes,
    #[strum(to_string = "Ymir SCU DMA trace")]
    ScuDma,
    #[strum(to_string = "Ymir SCU DMA payload trace")]
    ScuPayload,
    #[strum(to_string = "Ymir input trace")]
    Input,
    #[strum(to_string = "route manifest")]
    Shots,
    #[strum(to_string = "picture manifest")]
    Crops,
    #[strum(to_string = "route label table")]
    Labels,
}

impl Kind {
    /// With commas between.
    pub fn header(self) -> &'static str {
        match self {
            Self::Commands => {
                "frame,index,address,word0,word1,word2,word3,word4,word5,word6,word7,word8,word9,word10,word11,word12,\
                 word13,word14,word15,frame_root,local_x,local_y"
            }
            Self::Sh2Writes => {
                "sh2,vdp1_frame,pc,caller_return_address,caller_target,address,width,value,caller_stack_targets"
            }
            Self::Sh2Reads => "sh2,pc,caller_return_address,caller_target,address,width",
            Self::Vdp2Writes => "vdp1_frame,memory,address,width,value",
            Self::ScuDma => {
                "transfer,channel,source_address,destination_address,count,source_increment,destination_increment,\
                 indirect,indirect_address"
            }
            Self::ScuPayload => "transfer,channel,destination_address,width,value",
            Self::Sh2Dma => {
                "sh2,channel,transfer,source_address,destination_address,count,unit_size,source_increment,\
                 destination_increment,finished,irq_raised"
            }
            Self::Input => {
                "emulation_frame,vdp1_frame,poll_ordinal,port,peripheral_type,value_count,value0,value1,value2,value3,\
                 value4,value5,value6,value7"
            }
            Self::Shots => "index,path,mtime_epoch_ns,mtime_iso,sha256,size_bytes,width,height",
            Self::Crops => "kind,filename,width,height,bytes,sha256",
            Self::Labels => "index,filename,route_label,route_token",
        }
    }

    /// Those without which a table is not of this kind.
    fn needed_columns(self) -> impl Iterator<Item = &'static str> {
        let optional = ["caller_", "local_", "frame_root", "mtime_", "vdp1_frame"];
        self.header().split(',').filter(move |column| !optional.iter().any(|start| column.starts_with(start)))
    }
}

struct Header {
    kind: Kind,
    delimiter: char,
    columns: Vec<String>,
}

impl Header {
    /// It may be a comment: `# columns: kind<TAB>filename`.
    fn of(line: &str) -> Option<Self> {
        let line = line.to_lowercase().replace("<tab>", "\t");
        let line = line.trim_start_matches(['#', ' ']).trim_start_matches("columns:");
        DELIMITERS.into_iter().find_map(|delimiter| {
            let name = |cell: &str| cell.trim().trim_matches('"').trim().replace([' ', '-'], "_");
            let columns: Vec<_> = line.split(delimiter).map(name).collect();
            let has = |needed| columns.iter().any(|column| column == needed);
            let kind = *Kind::VARIANTS.iter().find(|kind| kind.needed_columns().all(has))?;
            Some(Self { kind, delimiter, columns })
        })
    }
}

pub struct Table {
    path: PathBuf,
    pub columns: Vec<String>,
    reader: csv::Reader<Box<dyn Read>>,
    lines_above: u64,
    /// How many cells a row must have.
    width: usize,
    row: StringRecord,
}

impl Table {
    pub fn detect(head: &str) -> Option<Kind> {
        head.split(['\n', '\r']).take(2 * MOST_LINES_ABOVE).find_map(Header::of).map(|header| header.kind)
    }

    pub fn open(path: &Path) -> Result<Self> {
        let mut text = BufReader::new(super::decoded(path)?);
        let mut lines_above = 0;
        let Header { delimiter, columns, .. } = loop {
            let mut line = String::new();
            if text.read_line(&mut line).about_file(path)? == 0 || line.trim_end().contains('\r') {
                refuse!("{}: no header was found; lines must end in LF or CR LF", path.display());
            }
            lines_above += 1;
            if let Some(header) = Header::of(&line) {
                break header;
            }
        };
        let is_repeated = |(index, name): &(usize, &String)| !name.is_empty() && columns[..*index].contains(name);
        if let Some((_, name)) = columns.iter().enumerate().find(is_repeated) {
            refuse!("{}: two columns are called `{name}`", path.display());
        }
        let mut builder = csv::ReaderBuilder::new();
        builder.delimiter(delimiter as u8).has_headers(false).flexible(true).comment(Some(b'#'));
        Ok(Self {
            path: path.to_owned(),
            width: columns.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1),
            columns,
            reader: builder.from_reader(Box::new(text) as Box<dyn Read>),
            lines_above,
            row: StringRecord::new(),
        })
    }

    pub fn column(&self, name: &str) -> Option<usize> {
        self.columns.iter().position(|column| column == name)
    }

    /// Moves to the next row that has anything in it. False at the end.
    pub fn advance(&mut self) -> Result<bool> {
        while self.reader.read_record(&mut self.row).about_file(&self.path)? {
            if self.row.iter().all(|cell| cell.trim().is_empty()) {
                continue;
            }
            let (cells, width) = (self.row.len(), self.width);
            if cells < width || self.row.iter().skip(width).any(|cell| !cell.trim().is_empty()) {
                return Err(
                    self.fault(format_args!("the row is cut off or damaged: {cells} cells under {width} names"))
                );
            }
            return Ok(true);
        }
        Ok(false)
    }

    pub fn cell(&self, column: usize) -> &str {
        self.row.get(column).unwrap_or_default().trim()
    }

    pub fn named_cell(&self, name: &str) -> &str {
        self.column(name).map_or("", |column| self.cell(column))
    }

    pub fn number<T: TryFrom<i64>>(&self, column: usize) -> Result<T> {
        let (name, cell) = (&self.columns[column], self.cell(column));
        let value = super::number(cell).and_then(|value| value.try_into().ok());
        value.ok_or_else(|| self.fault(format_args!("`{cell}` is no value for {name}; write it as 31 or 0x1f")))
    }

    pub fn line(&self) -> u64 {
        self.lines_above + self.row.position().map_or(0, csv::Position::line)
    }

    pub fn fault(&self, what: impl std::fmt::Display) -> Error {
        Error::new(format!("{}:{}: {what}", self.path.display(), self.line()))
    }

    /// Without a line end, the last cell may have lost digits.
    pub fn has_last_line_end(&self) -> Result<bool> {
        let mut end = [0; 2];
        let mut file = File::open(&self.path).about_file(&self.path)?;
        file.seek(SeekFrom::End(-2)).and_then(|_| file.read_exact(&mut end)).about_file(&self.path)?;
        Ok(end.contains(&b'\n'))
    }
}
