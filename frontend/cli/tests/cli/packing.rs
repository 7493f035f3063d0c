//! Archives, made in memory.

use std::io::{Cursor, Write};

use sevenz_rust2::{ArchiveEntry, ArchiveWriter};
use zip::CompressionMethod;
use zip::write::SimpleFileOptions;

pub type Files<'a> = [(&'a str, &'a [u8])];

pub fn zip(files: &Files) -> Vec<u8> {
    zip_with(files, SimpleFileOptions::default().compression_level(Some(1)))
}

pub fn stored_zip(files: &Files) -> Vec<u8> {
    zip_with(files, SimpleFileOptions::default().compression_method(CompressionMethod::Stored))
}

fn zip_with(files: &Files, options: SimpleFileOptions) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(*name, options).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Solid.
pub fn seven_zip(files: &Files) -> Vec<u8> {
    let mut writer = ArchiveWriter::new(Cursor::new(Vec::new())).unwrap();
    writer.set_content_methods(vec![sevenz_rust2::encoder_options::Lzma2Options::from_level(0).into()]);
    let entries = files.iter().map(|(name, _)| ArchiveEntry::new_file(name)).collect();
    writer.push_archive_entries(entries, files.iter().map(|&(_, bytes)| bytes.into()).collect()).unwrap();
    writer.finish().unwrap().into_inner()
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(bytes).unwrap();
    gzip.finish().unwrap()
}
